package mysql

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Unlogged returns the same operations for a read-only server, which they change alone, with the binlog off. They create no
// database, because the source may yet create one of that name.
func (u *Users) Unlogged() *Users {
	unlogged := *u
	unlogged.unlogged = true
	return &unlogged
}

// beforeWrites comes before statements on accounts. Commits.Barrier explains why.
func (u *Users) beforeWrites(ctx context.Context) error {
	if u.unlogged {
		return nil
	}
	return u.commits.Barrier(ctx)
}

func (u *Users) write(ctx context.Context, statement string, args ...any) error {
	if !u.unlogged {
		_, err := u.conn.logged.ExecContext(ctx, statement, args...)
		return errors.WithStack(err)
	}
	return u.thaw.while(ctx, func() error {
		_, err := u.conn.background.ExecContext(ctx, statement, args...)
		return errors.WithStack(err)
	})
}

// LogAccounts puts the built-in and the declared accounts into the binlog as they are, and creates the application's
// database. It is for a cluster that has been read-only. A member that was away then lacks the changes that each of the
// others made by itself, and so does an older backup, and their appliers would stop at the next GRANT.
//
// It takes nothing away, so no client is denied anything meanwhile.
func (u *Users) LogAccounts(ctx context.Context, accounts BuiltinAccounts, declared []protocol.User) error {
	if err := u.beforeWrites(ctx); err != nil {
		return err
	}
	if err := u.write(ctx, "CREATE DATABASE IF NOT EXISTS "+identifier(accounts.Database)); err != nil {
		return errors.Wrap(err, "creating the application's database")
	}
	names := []string{"root", cloneUser, ReaderUser, accounts.User}
	for _, user := range declared {
		names = append(names, user.Name)
	}
	var all []login
	for _, name := range names {
		logins, err := u.logins(ctx, name)
		if err != nil {
			return errors.Wrapf(err, "looking up the account %q", name)
		}
		all = append(all, logins...)
	}
	// Every account comes before any grant, since one may be another's role.
	for _, step := range []func(context.Context, login) error{u.logLogin, u.logGrants} {
		for _, l := range all {
			if err := step(ctx, l); err != nil && !isPermanent(err) {
				return errors.Wrapf(err, "logging the account %q", l.user)
			}
		}
	}
	return nil
}

func (u *Users) logLogin(ctx context.Context, l login) error {
	if !l.takesPassword() || l.hash == "" {
		return nil
	}
	options := "IDENTIFIED WITH " + identifier(l.plugin) + " AS ?"
	if l.tlsType == "" || l.tlsType == "ANY" {
		options += limits(protocol.User{RequireTLS: l.tlsType == "ANY"})
	} else {
		options += " WITH MAX_USER_CONNECTIONS ?"
	}
	if l.locked {
		options += " ACCOUNT LOCK"
	} else {
		options += " ACCOUNT UNLOCK"
	}
	for _, verb := range []string{"CREATE USER IF NOT EXISTS", "ALTER USER"} {
		if err := u.write(ctx, verb+" ?@? "+options, l.user, l.host, l.hash, l.maxConnections); err != nil {
			return err
		}
	}
	return nil
}

// logGrants leaves root out. Every copy has had its grants from the start, and they differ between series of MySQL.
func (u *Users) logGrants(ctx context.Context, l login) error {
	if l.user == "root" {
		return nil
	}
	grants, err := u.conn.names(ctx, "SHOW GRANTS FOR "+l.account())
	if err != nil {
		return err
	}
	for _, grant := range grants {
		// MySQL refuses a grant on a table that has been dropped since.
		if err := u.write(ctx, grant); err != nil && !isPermanent(err) {
			return err
		}
	}
	return nil
}
