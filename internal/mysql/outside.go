package mysql

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// OutsideReplicas keeps replicas that are not members of the cluster from acknowledging commits.
//
// Invariant: only a voter's acknowledgement makes a write succeed. MySQL does not enforce that, because it counts the
// acknowledgement of any reader of the binlog that asks for semi-sync. For example, a change-capture tool logs in as
// cdc@% with semi-sync on. It acknowledges a write before any follower has it, and the client sees a success. If the
// leader is lost now, so is the write.
//
// The leader's agent therefore works in three steps:
//
//  1. Outsiders, which is called several times a second, finds the tool's session.
//  2. ShutOut marks cdc@%, revokes its REPLICATION SLAVE and closes the session. It does so with the binlog off,
//     because a logged statement would itself wait for an acknowledgement.
//  3. KeepOut repeats the change with the binlog on, once the leader can commit, so that it also holds after a
//     failover.
//
// The account stays shut out until an administrator runs the statement from OutsiderRemediation. The next KeepOut then
// gives back what was taken.
type OutsideReplicas struct {
	conn     *connection
	commits  *Commits
	sessions *Sessions
	thaw     *thaw
}

// nonZeroInteger matches the values that the semi-sync plugin takes as "on". The plugin reads the variable as an
// integer, and rounds a decimal.
var nonZeroInteger = regexp.MustCompile(`^\s*[+-]?0*([1-9]|\.[5-9])`)

// Outsiders returns the sessions that read the binlog, can acknowledge a commit, and do not belong to a member. The
// semi-sync plugin counts any reader that has set one of two user variables. A session that was killed may be listed
// for a moment longer. The query does not block while commits are waiting.
func (o *OutsideReplicas) Outsiders(ctx context.Context) ([]protocol.Session, error) {
	type reader struct {
		protocol.Session
		value string
	}
	var members []string
	for ordinal := range protocol.MaxMembers {
		members = append(members, "'"+replicationUser(ordinal)+"'")
	}
	// STRAIGHT_JOIN makes the server read the variables of the binlog readers only, and not those of every session.
	readers, err := query(ctx, o.conn.local, func(r *reader) []any { return []any{&r.ID, &r.User, &r.Host, &r.value} },
		`SELECT STRAIGHT_JOIN PROCESSLIST_ID, PROCESSLIST_USER, IFNULL(PROCESSLIST_HOST, ''), IFNULL(LEFT(VARIABLE_VALUE, 256), '')
		FROM performance_schema.threads JOIN performance_schema.user_variables_by_thread USING (THREAD_ID)
		WHERE PROCESSLIST_COMMAND LIKE 'Binlog Dump%' AND CAST(PROCESSLIST_USER AS BINARY) NOT IN (`+strings.Join(members, ", ")+`)
		AND LOWER(VARIABLE_NAME) IN ('rpl_semi_sync_replica', 'rpl_semi_sync_slave')`)
	var outsiders []protocol.Session
	for _, r := range readers {
		if nonZeroInteger.MatchString(r.value) && !slices.Contains(outsiders, r.Session) {
			outsiders = append(outsiders, r.Session)
		}
	}
	return outsiders, errors.Wrap(err, "looking for outside replicas")
}

// ShutOut stops an outside replica's account from reading the binlog, and closes the replica's session even if that
// fails. It logs nothing, so it works while commits are waiting, but it holds only on this server until KeepOut has
// run.
//
// It returns the account, even together with an error. If the account cannot be found, it returns the session's user at
// any host.
func (o *OutsideReplicas) ShutOut(ctx context.Context, outsider protocol.Session) (Account, error) {
	// The access is revoked first, because a replica whose session is killed reconnects by itself.
	found, err := o.accessOf(ctx, outsider)
	if err == nil {
		err = o.thaw.ifNeeded(ctx, func() error { return o.revokeAccess(ctx, found) })
	}
	// The replica may have connected again meanwhile, and a session keeps the privileges that it logged in with.
	sessions := []session{{id: outsider.ID}}
	others, listing := o.Outsiders(ctx)
	for _, other := range others {
		if other.ID != outsider.ID && other.User == outsider.User && other.Host == outsider.Host {
			sessions = append(sessions, session{id: other.ID})
		}
	}
	killing := o.sessions.kill(ctx, sessions)
	return found.Account, errors.Wrapf(cmp.Or(err, killing, listing), "shutting out %s", found.Account)
}

// revokeAccess revokes the account's own privilege, and locks the account if it has the privilege indirectly. It marks
// the account first. That way nothing is taken without a record of it, and the AccountReconciler does not grant it
// back.
func (o *OutsideReplicas) revokeAccess(ctx context.Context, found binlogAccess) error {
	var owed []mark
	if found.privileged {
		owed = append(owed, owedPrivilege)
	}
	if found.indirect && !found.locked {
		owed = append(owed, owedUnlock)
	}
	if len(owed) == 0 {
		return nil
	}
	statements := found.revokeStatements(owed)
	if found.User != "" { // MySQL gives no role to an anonymous account.
		statements = append(found.markStatements(append(owed, shutOut, unlogged)), statements...)
	}
	for _, statement := range statements {
		if err := o.conn.exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// OutsiderRemediation tells an administrator how to let an account that was shut out read the binlog again.
func OutsiderRemediation(account Account) string {
	statement := fmt.Sprintf("REVOKE IF EXISTS %s FROM %s", shutOut, account)
	if account.User == "" {
		statement = fmt.Sprintf("GRANT %s ON *.* TO %s", replicationPrivilege, account)
	}
	return "Turn semi-sync off on that replica (rpl_semi_sync_replica_enabled). Then run this on the leader, as root: " + statement
}
