package mysql

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

const replicationPrivilege = "REPLICATION SLAVE"

// mark is a role with no privileges, which records something about the account that has it. It follows the account
// through a restart, a clone and a rename. An ATTRIBUTE would too, but any user can set their own.
type mark string

const (
	// shutOut stays until an administrator revokes it.
	shutOut mark = protocol.AccountPrefix + "shut_out"
	// These say what was taken, and is to be given back then.
	owedPrivilege mark = protocol.AccountPrefix + "owed_replication"
	owedUnlock    mark = protocol.AccountPrefix + "owed_unlock"
	// unlogged says that the other members may not know yet.
	unlogged mark = protocol.AccountPrefix + "unlogged"
)

func (m mark) isKnown() bool {
	return slices.Contains([]mark{shutOut, owedPrivilege, owedUnlock, unlogged}, m)
}

func roleList(marks []mark) string {
	var names []string
	for _, m := range marks {
		names = append(names, string(m))
	}
	return strings.Join(names, ", ")
}

func (a Account) marking(marks []mark) []string {
	return []string{"CREATE ROLE IF NOT EXISTS " + roleList(marks), "GRANT " + roleList(marks) + " TO " + a.String()}
}

// unmarking also works on a follower that never had the marks.
func (a Account) unmarking(marks ...mark) string {
	return "REVOKE IF EXISTS " + roleList(marks) + " FROM " + a.String()
}

func (a Account) withdrawal(owed []mark) (statements []string) {
	if slices.Contains(owed, owedPrivilege) {
		statements = append(statements, "REVOKE "+replicationPrivilege+" ON *.* FROM "+a.String())
	}
	if slices.Contains(owed, owedUnlock) {
		statements = append(statements, "ALTER USER "+a.String()+" ACCOUNT LOCK")
	}
	return statements
}

func (a Account) restoration(owed []mark) (statements []string) {
	if slices.Contains(owed, owedPrivilege) {
		statements = append(statements, "GRANT "+replicationPrivilege+" ON *.* TO "+a.String())
	}
	if slices.Contains(owed, owedUnlock) {
		statements = append(statements, "ALTER USER "+a.String()+" ACCOUNT UNLOCK")
	}
	return statements
}

// marked is an account with its marks, and with what it can do now.
type marked struct {
	Account
	marks              []mark
	privileged, locked bool
}

func (m marked) has(wanted mark) bool { return slices.Contains(m.marks, wanted) }

func (m marked) owed() []mark {
	return slices.DeleteFunc([]mark{owedPrivilege, owedUnlock}, func(owed mark) bool { return !m.has(owed) })
}

func (c *Client) markedAccounts(ctx context.Context) (map[Account]marked, error) {
	type edge struct {
		marked
		role mark
	}
	edges, err := query(ctx, c, func(e *edge) []any { return []any{&e.User, &e.Host, &e.privileged, &e.locked, &e.role} },
		`SELECT user, host, repl_slave_priv = 'Y', account_locked = 'Y', from_user FROM mysql.role_edges
		JOIN mysql.user ON user = to_user AND host = to_host WHERE from_host = '%' AND from_user IN (?, ?, ?, ?)`,
		string(shutOut), string(owedPrivilege), string(owedUnlock), string(unlogged))
	all := map[Account]marked{}
	for _, e := range edges {
		e.marks = append(slices.Clone(all[e.Account].marks), e.role)
		all[e.Account] = e.marked
	}
	return all, errors.Wrap(err, "listing the accounts that are shut out")
}

// due returns the statements that bring the account in line with its marks. After a crash between any two of them,
// the marks that are left call for the rest, on any member.
func (m marked) due() []string {
	switch owed := m.owed(); {
	case !m.has(shutOut):
		return append(m.restoration(owed), m.unmarking(m.marks...))
	case m.has(unlogged):
		return slices.Concat(m.marking(append(owed, shutOut)), m.withdrawal(owed), []string{m.unmarking(unlogged)})
	case m.has(owedPrivilege) && m.privileged, m.has(owedUnlock) && !m.locked:
		return m.withdrawal(owed)
	}
	return nil
}

// KeepOut makes what ShutOut did hold on every member, and gives an account its access back once an administrator
// has run the cure. It is for a leader that can commit, and writes nothing if there is nothing to do.
func (c *Client) KeepOut(ctx context.Context) error {
	all, err := c.markedAccounts(ctx)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(all)), func(m marked) bool { return len(m.due()) > 0 }) {
		return err
	}
	// While a statement on accounts waits for its acknowledgement, no follower can begin to replicate.
	if err := c.Barrier(ctx); err != nil {
		return err
	}
	// The barrier may have waited for long.
	if all, err = c.markedAccounts(ctx); err != nil {
		return err
	}
	var errs []error
	for _, account := range all {
		errs = append(errs, c.settle(ctx, account))
	}
	return cmp.Or(errs...)
}

func (c *Client) settle(ctx context.Context, account marked) error {
	if err := c.logAll(ctx, account.due()); err != nil || account.has(shutOut) || len(account.owed()) == 0 {
		return err
	}
	// If it was shut out again while it got its access back, the record of what it is owed has just been removed.
	all, err := c.markedAccounts(ctx)
	if err != nil || !all[account.Account].has(shutOut) {
		return err
	}
	account.marks = append(account.owed(), shutOut, unlogged)
	return c.logAll(ctx, account.due())
}

func (c *Client) logAll(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := c.logged.ExecContext(ctx, statement); err != nil {
			return errors.Wrap(err, statement)
		}
	}
	return nil
}
