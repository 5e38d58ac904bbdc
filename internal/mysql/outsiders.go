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

// takenAsOn matches a value that is not zero as an integer, which is how the plugin reads it. A decimal is rounded.
var takenAsOn = regexp.MustCompile(`^\s*[+-]?0*([1-9]|\.[5-9])`)

// Outsiders returns the readers of the binlog that can acknowledge a commit, and are not members. The plugin counts
// any reader that has set one of two variables. A session that was killed may be listed for a moment longer.
// This does not block while commits wait.
func (c *Client) Outsiders(ctx context.Context) ([]protocol.Session, error) {
	type reader struct {
		protocol.Session
		value string
	}
	var members []string
	for ordinal := range protocol.MaxMembers {
		members = append(members, "'"+replicationUser(ordinal)+"'")
	}
	// In this order, the server looks at the variables of no other session.
	readers, err := queryOn(ctx, c.local, func(r *reader) []any { return []any{&r.ID, &r.User, &r.Host, &r.value} },
		`SELECT STRAIGHT_JOIN PROCESSLIST_ID, PROCESSLIST_USER, IFNULL(PROCESSLIST_HOST, ''), IFNULL(LEFT(VARIABLE_VALUE, 256), '')
		FROM performance_schema.threads JOIN performance_schema.user_variables_by_thread USING (THREAD_ID)
		WHERE PROCESSLIST_COMMAND LIKE 'Binlog Dump%' AND CAST(PROCESSLIST_USER AS BINARY) NOT IN (`+strings.Join(members, ", ")+`)
		AND LOWER(VARIABLE_NAME) IN ('rpl_semi_sync_replica', 'rpl_semi_sync_slave')`)
	var outsiders []protocol.Session
	for _, r := range readers {
		if takenAsOn.MatchString(r.value) && !slices.Contains(outsiders, r.Session) {
			outsiders = append(outsiders, r.Session)
		}
	}
	return outsiders, errors.Wrap(err, "looking for outside replicas")
}

// ShutOut keeps an outsider's account from reading the binlog, and closes the session even if that fails. It logs
// nothing, so it works while commits wait, and holds only on this server until KeepOut has run.
// It returns the account, also with an error. If that cannot be found, it is the session's user at any host.
func (c *Client) ShutOut(ctx context.Context, outsider protocol.Session) (Account, error) {
	// In this order, because a replica whose session is killed connects again by itself.
	found, err := c.accessOf(ctx, outsider)
	if err == nil {
		err = c.takeAway(ctx, found)
	}
	// The replica may have connected again meanwhile, and a session keeps the privileges that it logged in with.
	sessions := []session{{id: outsider.ID}}
	others, listing := c.Outsiders(ctx)
	for _, other := range others {
		if other.ID != outsider.ID && other.User == outsider.User && other.Host == outsider.Host {
			sessions = append(sessions, session{id: other.ID})
		}
	}
	killing := c.kill(ctx, sessions)
	return found.Account, errors.Wrapf(cmp.Or(err, killing, listing), "shutting out %s", found.Account)
}

// takeAway marks the account first, so that nothing is ever taken without a record, or given back by a keeper.
func (c *Client) takeAway(ctx context.Context, found access) error {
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
	statements := found.withdrawal(owed)
	if found.User != "" { // MySQL gives no role to an anonymous account.
		statements = append(found.marking(append(owed, shutOut, unlogged)), statements...)
	}
	for _, statement := range statements {
		if err := c.exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// OutsiderRemediation says how a person lets an account that ShutOut returned read the binlog again.
func OutsiderRemediation(account Account) string {
	statement := fmt.Sprintf("REVOKE IF EXISTS %s FROM %s", shutOut, account)
	if account.User == "" {
		statement = fmt.Sprintf("GRANT %s ON *.* TO %s", replicationPrivilege, account)
	}
	return "Turn semi-sync off on that replica (rpl_semi_sync_replica_enabled). Then run this on the leader, as root: " + statement
}
