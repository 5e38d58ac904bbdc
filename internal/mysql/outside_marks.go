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

// mark is a role without privileges, which records a fact about the account that it is granted to. A role stays with
// the account through a restart, a clone and a rename. An account's ATTRIBUTE would too, but any user can change their
// own.
type mark string

const (
	// shutOut means that the account must not read the binlog. It stays until an administrator revokes it.
	shutOut mark = protocol.AccountPrefix + "shut_out"
	// owedPrivilege and owedUnlock record what was taken from the account, so that it can be given back once shutOut is
	// revoked.
	owedPrivilege mark = protocol.AccountPrefix + "owed_replication"
	owedUnlock    mark = protocol.AccountPrefix + "owed_unlock"
	// unlogged means that the shut-out was made with the binlog off, so the other members may not have it yet.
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

func (a Account) markStatements(marks []mark) []string {
	return []string{"CREATE ROLE IF NOT EXISTS " + roleList(marks), "GRANT " + roleList(marks) + " TO " + a.String()}
}

// unmarkStatement uses IF EXISTS, so that it also succeeds on a follower that never had the marks.
func (a Account) unmarkStatement(marks ...mark) string {
	return "REVOKE IF EXISTS " + roleList(marks) + " FROM " + a.String()
}

func (a Account) revokeStatements(owed []mark) []string {
	return statementsFor(owed, "REVOKE "+replicationPrivilege+" ON *.* FROM "+a.String(), "ALTER USER "+a.String()+" ACCOUNT LOCK")
}

func (a Account) restoreStatements(owed []mark) []string {
	return statementsFor(owed, "GRANT "+replicationPrivilege+" ON *.* TO "+a.String(), "ALTER USER "+a.String()+" ACCOUNT UNLOCK")
}

// statementsFor returns the statement on the privilege, the one on the lock, or both, according to what is owed.
func statementsFor(owed []mark, onPrivilege, onLock string) (statements []string) {
	if slices.Contains(owed, owedPrivilege) {
		statements = append(statements, onPrivilege)
	}
	if slices.Contains(owed, owedUnlock) {
		statements = append(statements, onLock)
	}
	return statements
}

// markedAccount is an account with its marks, and with the access that it has now.
type markedAccount struct {
	Account
	marks              []mark
	privileged, locked bool
}

func (m markedAccount) has(wanted mark) bool { return slices.Contains(m.marks, wanted) }

// owed returns the marks that record what was taken from the account.
func (m markedAccount) owed() []mark {
	return slices.DeleteFunc([]mark{owedPrivilege, owedUnlock}, func(owed mark) bool { return !m.has(owed) })
}

func (o *OutsideReplicas) markedAccounts(ctx context.Context) (map[Account]markedAccount, error) {
	type edge struct {
		markedAccount
		role mark
	}
	edges, err := query(ctx, o.conn.background, func(e *edge) []any { return []any{&e.User, &e.Host, &e.privileged, &e.locked, &e.role} },
		`SELECT user, host, repl_slave_priv = 'Y', account_locked = 'Y', from_user FROM mysql.role_edges
		JOIN mysql.user ON user = to_user AND host = to_host WHERE from_host = '%' AND from_user IN (?, ?, ?, ?)`,
		string(shutOut), string(owedPrivilege), string(owedUnlock), string(unlogged))
	all := map[Account]markedAccount{}
	for _, e := range edges {
		e.marks = append(slices.Clone(all[e.Account].marks), e.role)
		all[e.Account] = e.markedAccount
	}
	return all, errors.Wrap(err, "listing the accounts that are shut out")
}

// pendingStatements returns the statements that bring the account in line with its marks. The marks that record
// unfinished work are removed last. So after a crash between any two statements, the remaining marks still call for the
// rest, on whichever member leads next.
func (m markedAccount) pendingStatements() []string {
	switch owed := m.owed(); {
	case !m.has(shutOut):
		return append(m.restoreStatements(owed), m.unmarkStatement(m.marks...))
	case m.has(unlogged):
		return slices.Concat(m.markStatements(append(owed, shutOut)), m.revokeStatements(owed), []string{m.unmarkStatement(unlogged)})
	case m.has(owedPrivilege) && m.privileged, m.has(owedUnlock) && !m.locked:
		return m.revokeStatements(owed)
	}
	return nil
}

// KeepOut replicates what ShutOut did to every member. It also gives an account its access back once an administrator
// has run the remediation. Call it only on a leader that can commit. It writes nothing if there is nothing to do.
func (o *OutsideReplicas) KeepOut(ctx context.Context) error {
	all, err := o.markedAccounts(ctx)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(all)), func(m markedAccount) bool { return len(m.pendingStatements()) > 0 }) {
		return err
	}
	// Commits.Barrier explains why it comes before a statement on accounts.
	if err := o.commits.Barrier(ctx); err != nil {
		return err
	}
	// The barrier may have taken a long time, so the marks are read again.
	all, err = o.markedAccounts(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, account := range all {
		errs = append(errs, o.reconcileMarks(ctx, account))
	}
	return cmp.Or(errs...)
}

// reconcileMarks runs the pending statements of one account.
func (o *OutsideReplicas) reconcileMarks(ctx context.Context, account markedAccount) error {
	if err := o.conn.execLogged(ctx, account.pendingStatements()); err != nil || account.has(shutOut) || len(account.owed()) == 0 {
		return err
	}
	// The account has just been given its access back. If ShutOut marked it again in the meantime, the statements above
	// have removed the record of what it is owed, so the shut-out is made again in full.
	all, err := o.markedAccounts(ctx)
	if err != nil || !all[account.Account].has(shutOut) {
		return err
	}
	account.marks = append(account.owed(), shutOut, unlogged)
	return o.conn.execLogged(ctx, account.pendingStatements())
}
