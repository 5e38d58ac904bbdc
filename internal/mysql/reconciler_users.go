package mysql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

func (r *reconcilePass) reconcileUsers(ctx context.Context, users []protocol.User) error {
	if len(users) == 0 {
		return nil
	}
	held, err := r.users.currentGrants(ctx)
	if err != nil {
		return err
	}
	for _, user := range users {
		if err := r.reconcileEntry(user.Entry, func() error { return r.reconcileUser(ctx, user, held) }); err != nil {
			return err
		}
	}
	return nil
}

// reconcileUser creates, corrects and drops the accounts of one user. It continues after a statement fails, so that a
// failed grant does not keep another privilege from being revoked.
func (r *reconcilePass) reconcileUser(ctx context.Context, user protocol.User, held currentGrants) error {
	if isReserved(user.Name) || !user.Drop && user.Password == "" && user.PasswordHash == "" {
		return invalidEntry{errors.New("it is a system account, or has no password")}
	}
	if r.HoldUsers && !user.Drop {
		return temporaryFailure{errors.New("waiting for the cluster's spec.mysqlOpts.initSQL to finish")}
	}
	logins, err := r.users.logins(ctx, user.Name)
	if err != nil {
		return errors.Wrap(err, "looking the account up")
	}
	var errs []error
	if err := r.requireRoles(ctx, user, held); err != nil {
		errs, user.Roles = append(errs, err), nil
		// One edit may replace an application's privileges with a role, and must not leave it with neither. No account is
		// made for a new host either, because an empty one could take the logins of one that works.
		if len(logins) > 0 {
			for _, l := range logins {
				errs = append(errs, r.correctLock(ctx, user, l, held.of(l.user, l.host)), r.correctLogin(ctx, user, l))
			}
			return mostSerious(errs)
		}
	}
	complete := true
	for _, host := range user.Hosts {
		l, exists := findLogin(logins, host)
		if exists {
			errs = append(errs, r.correctLock(ctx, user, l, held.of(l.user, l.host)), r.correctLogin(ctx, user, l))
		} else if err := r.createLogin(ctx, user, host); err != nil {
			errs, complete = append(errs, err), false
			continue
		}
		errs = append(errs, r.reconcileGrants(ctx, user, login{user: user.Name, host: host}, held))
	}
	// Accounts at hosts that are no longer declared are dropped only if every declared host has its account. Otherwise
	// a bad edit could leave the user with no account at all.
	for _, l := range logins {
		if complete && !slices.Contains(user.Hosts, l.host) {
			err := r.write(ctx, "DROP USER IF EXISTS "+l.account())
			if err == nil && !user.Drop {
				r.Revoked(l.user, "the whole account "+l.account())
			}
			errs = append(errs, err)
		}
	}
	return mostSerious(errs)
}

// isReserved reports whether a name is that of root, or of an account of MySQL's or the agents' own.
func isReserved(user string) bool {
	return user == "root" || strings.HasPrefix(user, "mysql.") || isSystemAccount(user)
}

// mostSerious returns the first error that is not a temporaryFailure, or else the first error.
func mostSerious(errs []error) error {
	return cmp.Or(cmp.Or(slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return errors.As(err, new(temporaryFailure)) })...), cmp.Or(errs...))
}

// limits returns the clauses for a user's TLS requirement and connection limit. The limit is a placeholder.
func limits(user protocol.User) string {
	if user.RequireTLS {
		return " REQUIRE SSL WITH MAX_USER_CONNECTIONS ?"
	}
	return " REQUIRE NONE WITH MAX_USER_CONNECTIONS ?"
}

func (r *reconcilePass) createLogin(ctx context.Context, user protocol.User, host string) error {
	if err := cmp.Or(r.requirePlugin(ctx, user.Plugin), r.requirePluginEverywhere(user.Plugin)); err != nil {
		return err
	}
	usual := "IDENTIFIED BY"
	if r.MixedSeries { // the next series may lack the plugin that my.cnf chooses
		usual = identifiedBy
	}
	identify, secret := identification(user, usual)
	// A follower may have made the account by itself, while the cluster was read-only.
	statement := "CREATE USER IF NOT EXISTS ?@? " + identify + limits(user)
	if user.Locked != nil && *user.Locked {
		statement += " ACCOUNT LOCK"
	}
	if err := r.write(ctx, statement, user.Name, host, secret, user.MaxConnections); err != nil || user.Password == "" {
		return err
	}
	return r.users.notePassword(ctx, user.Name, host, user.Password)
}

// correctLock leaves the lock alone unless the user declares one, because an administrator may have locked the account in
// an emergency.
func (r *reconcilePass) correctLock(ctx context.Context, user protocol.User, l login, held accountGrants) error {
	switch {
	case user.Locked == nil || *user.Locked == l.locked:
		return nil
	case *user.Locked:
		return r.write(ctx, "ALTER USER "+l.account()+" ACCOUNT LOCK")
	case held.shutOut:
		return temporaryFailure{errors.New("the account stays locked, because a replica acknowledged commits with it. " + OutsiderRemediation(Account{l.user, l.host}))}
	}
	return r.write(ctx, "ALTER USER "+l.account()+" ACCOUNT UNLOCK")
}

// correctLogin corrects the limits, the plugin and the password of an existing account.
func (r *reconcilePass) correctLogin(ctx context.Context, user protocol.User, l login) error {
	tlsType := ""
	if user.RequireTLS {
		tlsType = "ANY"
	}
	if l.tlsType != tlsType || l.maxConnections != user.MaxConnections {
		if err := r.write(ctx, "ALTER USER ?@?"+limits(user), l.user, l.host, user.MaxConnections); err != nil {
			return err
		}
	}
	// An account whose plugin is gone matches its declaration, and yet nobody can log in to it.
	if err := r.requirePlugin(ctx, user.Plugin); err != nil || r.identifies(user, l) {
		return err
	}
	if err := r.requirePluginEverywhere(user.Plugin); err != nil {
		return err
	}
	identify, secret := identification(user, l.identify())
	if err := r.write(ctx, "ALTER USER ?@? "+identify, l.user, l.host, secret); err != nil || user.Password == "" {
		return err
	}
	return r.users.notePassword(ctx, l.user, l.host, user.Password)
}
