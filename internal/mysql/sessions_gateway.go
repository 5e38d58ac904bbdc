package mysql

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Audit lists the sessions that hold a named lock or a user variable. It fails rather than leave one out.
func (s *Sessions) Audit(ctx context.Context) (audit protocol.Audit, err error) {
	type holder struct {
		id     uint32
		isLock bool
	}
	holders, err := query(ctx, s.conn.background, func(h *holder) []any { return []any{&h.id, &h.isLock} }, `
		SELECT client.PROCESSLIST_ID, held.is_lock FROM (
			SELECT OWNER_THREAD_ID AS id, TRUE AS is_lock FROM performance_schema.metadata_locks
			WHERE OBJECT_TYPE IN ('USER LEVEL LOCK', 'LOCKING SERVICE')
			UNION SELECT THREAD_ID, FALSE FROM performance_schema.user_variables_by_thread
		) held JOIN performance_schema.threads client ON client.THREAD_ID = held.id WHERE client.PROCESSLIST_ID IS NOT NULL`)
	if err != nil {
		return audit, errors.Wrap(err, "listing named locks and user variables")
	}
	// This comes second. A server that went offline in between has closed sessions, and their locks have gone with them.
	var offline, instrumented bool
	err = s.conn.background.QueryRowContext(ctx, `SELECT @@offline_mode,
		(SELECT ENABLED = 'YES' FROM performance_schema.setup_instruments WHERE NAME = 'wait/lock/metadata/sql/mdl') AND
		(SELECT ENABLED = 'YES' FROM performance_schema.setup_consumers WHERE NAME = 'global_instrumentation')`).Scan(&offline, &instrumented)
	switch {
	case err != nil:
		return audit, errors.Wrap(err, "checking that locks are instrumented")
	case offline:
		return audit, errors.New("mysqld is offline")
	case !instrumented:
		return audit, errors.New("performance_schema does not record locks. Enable its instrument wait/lock/metadata/sql/mdl")
	}
	for _, h := range holders {
		if h.isLock {
			audit.Locks = append(audit.Locks, h.id)
		} else {
			audit.UserVariables = append(audit.UserVariables, h.id)
		}
	}
	return audit, nil
}

// NeedCertificates reports whether an account that a gateway's client could use requires more of TLS than to have it.
// An account for one fixed address cannot be meant for a gateway's pod.
func (s *Sessions) NeedCertificates(ctx context.Context) (needed bool, err error) {
	err = s.conn.background.QueryRowContext(ctx, `SELECT EXISTS (SELECT * FROM mysql.user
		WHERE ssl_type IN ('X509', 'SPECIFIED') AND account_locked = 'N' AND Host REGEXP '^$|[%_/]')`).Scan(&needed)
	return needed, errors.Wrap(err, "reading the accounts")
}
