package mysql

import (
	"context"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Locks finds the clients whose locks or unfinished writes hold up the applier, a follower's admission or a handover.
// It closes none of them.
type Locks struct {
	conn     *connection
	sessions *Sessions
}

const (
	// clientColumns and isClientThread expect performance_schema.threads under the alias `client`.
	clientColumns  = "client.PROCESSLIST_ID, client.PROCESSLIST_USER, IFNULL(client.PROCESSLIST_HOST, '')"
	isClientThread = `client.PROCESSLIST_ID IS NOT NULL AND client.PROCESSLIST_USER IS NOT NULL AND client.NAME NOT LIKE 'thread/sql/replica%'
		AND LEFT(client.PROCESSLIST_USER, 6) != '` + protocol.AccountPrefix + `'`
	isApplierThread = "applier.NAME IN ('thread/sql/replica_sql', 'thread/sql/replica_worker')"
)

func sessionColumns(s *protocol.Session) []any { return []any{&s.ID, &s.User, &s.Host} }

// Blockers returns the clients that block the applier: they hold a lock that it waits for, or are ahead of it in the
// queue for one. Sessions that have already been closed are left out.
func (l *Locks) Blockers(ctx context.Context) ([]protocol.Session, error) {
	blockers, err := l.lockHolders(ctx)
	if err != nil || len(blockers) == 0 {
		return nil, err
	}
	isKilled, err := l.sessions.killedSessions(ctx)
	return slices.DeleteFunc(blockers, isKilled), err
}

func (l *Locks) lockHolders(ctx context.Context) ([]protocol.Session, error) {
	// A plain reader blocks only DDL, a table flush or a table lock. Waits for the last two do not appear as metadata
	// locks, so the query recognizes them by the applier's state.
	blockers, err := query(ctx, l.conn.background, sessionColumns, `SELECT DISTINCT `+clientColumns+`
		FROM performance_schema.threads applier
		JOIN performance_schema.metadata_locks wanted ON wanted.OWNER_THREAD_ID = applier.THREAD_ID
		JOIN performance_schema.metadata_locks held ON held.OBJECT_TYPE = wanted.OBJECT_TYPE
			AND held.OBJECT_SCHEMA <=> wanted.OBJECT_SCHEMA AND held.OBJECT_NAME <=> wanted.OBJECT_NAME
		JOIN performance_schema.threads client ON client.THREAD_ID = held.OWNER_THREAD_ID
		WHERE `+isApplierThread+` AND `+isClientThread+` AND (
			wanted.LOCK_STATUS = 'PENDING' AND (
				wanted.LOCK_TYPE IN ('EXCLUSIVE', 'SHARED_NO_READ_WRITE') AND held.LOCK_STATUS = 'GRANTED'
				OR wanted.LOCK_TYPE = 'INTENTION_EXCLUSIVE' AND held.LOCK_TYPE != 'INTENTION_EXCLUSIVE'
				OR held.LOCK_TYPE NOT IN ('INTENTION_EXCLUSIVE', 'SHARED', 'SHARED_HIGH_PRIO', 'SHARED_READ'))
			OR wanted.OBJECT_TYPE = 'TABLE' AND applier.PROCESSLIST_STATE IN ('Waiting for table flush', 'Waiting for table level lock'))`)
	if err != nil {
		return nil, errors.Wrap(err, "listing the metadata locks that the applier waits for")
	}
	// Reading data_lock_waits can slow InnoDB down, so it is read only if the applier waits for a row lock.
	var waits bool
	err = l.conn.background.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM information_schema.innodb_trx
		JOIN performance_schema.threads applier ON applier.PROCESSLIST_ID = trx_mysql_thread_id
		WHERE trx_state = 'LOCK WAIT' AND `+isApplierThread).Scan(&waits)
	if err != nil || !waits {
		return blockers, errors.Wrap(err, "asking whether the applier waits for a row")
	}
	rowBlockers, err := query(ctx, l.conn.background, sessionColumns, `SELECT DISTINCT `+clientColumns+` FROM performance_schema.data_lock_waits
		JOIN performance_schema.threads applier ON applier.THREAD_ID = REQUESTING_THREAD_ID
		JOIN information_schema.innodb_trx ON trx_id = BLOCKING_ENGINE_TRANSACTION_ID
		JOIN performance_schema.threads client ON client.PROCESSLIST_ID = trx_mysql_thread_id
		WHERE `+isApplierThread+` AND `+isClientThread)
	rowBlockers = slices.DeleteFunc(rowBlockers, func(s protocol.Session) bool { return slices.Contains(blockers, s) })
	return append(blockers, rowBlockers...), errors.Wrap(err, "listing the row locks that the applier waits for")
}

// InstanceLock is a client's lock on the whole server.
type InstanceLock struct {
	protocol.Session
	// Global is true for FLUSH TABLES WITH READ LOCK, and false for LOCK INSTANCE FOR BACKUP.
	Global bool
}

// InstanceLocks returns the clients' locks on the whole server. It includes locks that are requested and not yet
// granted, because other statements queue behind those too.
func (l *Locks) InstanceLocks(ctx context.Context) ([]InstanceLock, error) {
	locks, err := query(ctx, l.conn.background, func(lock *InstanceLock) []any { return append(sessionColumns(&lock.Session), &lock.Global) },
		`SELECT `+clientColumns+`, OBJECT_TYPE = 'GLOBAL' FROM performance_schema.metadata_locks
		JOIN performance_schema.threads client ON client.THREAD_ID = OWNER_THREAD_ID
		WHERE OBJECT_TYPE IN ('GLOBAL', 'BACKUP LOCK') AND LOCK_TYPE = 'SHARED' AND `+isClientThread+` ORDER BY 1`)
	return locks, errors.Wrap(err, "listing the locks on the instance")
}

// Write is a transaction that has changed rows, or a statement that may, such as DDL.
type Write struct {
	protocol.Session
	// Key identifies the transaction or statement, so that a caller can recognize it in a later call.
	Key         string
	RollingBack bool
}

// Writes returns the clients' writes that are in progress.
func (l *Locks) Writes(ctx context.Context) ([]Write, error) {
	writes, err := query(ctx, l.conn.background, func(w *Write) []any { return append(sessionColumns(&w.Session), &w.Key, &w.RollingBack) },
		`SELECT `+clientColumns+`, CONCAT('transaction ', trx_id), trx_state = 'ROLLING BACK'
		FROM information_schema.innodb_trx JOIN performance_schema.threads client ON client.PROCESSLIST_ID = trx_mysql_thread_id
		WHERE trx_rows_modified > 0 AND `+isClientThread+`
		UNION ALL SELECT `+clientColumns+`, CONCAT('statement ', OWNER_THREAD_ID, ' ', OWNER_EVENT_ID), FALSE
		FROM performance_schema.metadata_locks JOIN performance_schema.threads client ON client.THREAD_ID = OWNER_THREAD_ID
		WHERE OBJECT_TYPE = 'GLOBAL' AND LOCK_TYPE = 'INTENTION_EXCLUSIVE' AND LOCK_STATUS = 'GRANTED' AND `+isClientThread+` ORDER BY 1`)
	if err != nil || len(writes) == 0 {
		return nil, errors.Wrap(err, "listing the writes under way")
	}
	isKilled, err := l.sessions.killedSessions(ctx)
	for i, write := range writes {
		writes[i].RollingBack = isKilled(write.Session) ||
			slices.ContainsFunc(writes, func(other Write) bool { return other.ID == write.ID && other.RollingBack })
	}
	return writes, err
}
