package mysql

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/password"
)

// BuiltinAccounts describes the built-in accounts: the application's, with its database, and root and the clone account.
type BuiltinAccounts struct {
	Database, User                        string
	Password, RootPassword, ClonePassword string
	// Reader asks for the account of the read replicas.
	Reader bool
}

// Provision creates the application's database and the built-in accounts, or corrects their passwords. It writes
// nothing if they are already right.
func (u *Users) Provision(ctx context.Context, accounts BuiltinAccounts) error {
	naming, err := u.naming(ctx)
	if err != nil {
		return err
	}
	customized, err := (&InitSQL{u.conn}).mayHaveRestricted(ctx, accounts)
	if err != nil {
		return err
	}
	application := builtinAccount{user: accounts.User, password: accounts.Password, customized: customized}
	if !u.unlogged {
		application.setUp = []string{"CREATE DATABASE IF NOT EXISTS " + identifier(accounts.Database)}
	}
	application.setUp = append(application.setUp, "GRANT ALL ON "+identifier(naming.pattern(accounts.Database))+".* TO "+identifier(accounts.User))
	all := []builtinAccount{
		{user: "root", password: accounts.RootPassword, alsoLocal: true, setUp: []string{"GRANT ALL ON *.* TO root WITH GRANT OPTION"}},
		{user: cloneUser, password: accounts.ClonePassword, setUp: []string{
			"GRANT BACKUP_ADMIN, CONNECTION_ADMIN ON *.* TO " + cloneUser,
			"ALTER USER " + cloneUser + " REQUIRE SSL PASSWORD EXPIRE NEVER",
		}},
		application,
	}
	if accounts.Reader {
		// Without CONNECTION_ADMIN, a leader that closes to its clients closes to the read replicas too.
		all = append(all, builtinAccount{user: ReaderUser, password: accounts.ClonePassword, setUp: []string{
			"GRANT REPLICATION SLAVE, SERVICE_CONNECTION_ADMIN ON *.* TO " + ReaderUser,
			"ALTER USER " + ReaderUser + " REQUIRE SSL PASSWORD EXPIRE NEVER",
		}})
	}
	var kept error
	for _, account := range all {
		logins, err := u.logins(ctx, account.user)
		if err == nil {
			err = u.reconcileBuiltin(ctx, account, logins)
		}
		switch _, existed := findLogin(logins, anyHost); {
		case PasswordRefused(err) && existed:
			kept = fmt.Errorf("%w for %q: %w", ErrPasswordKept, account.user, err)
		case err != nil:
			return errors.Wrapf(err, "setting up the account %q", account.user)
		}
	}
	return cmp.Or(u.respellGrant(ctx, accounts, naming, customized), kept)
}

// respellGrant repairs the application's grant after partial_revokes has changed. That setting decides whether "_" and
// "%" in a granted database name are wildcards. For example, a grant on `my\_db` names my_db while it is off, and
// another database once it is on. A grant on `my_db` that was made while it was on matches many databases once it is
// off. Only the privileges that the grant has are moved, because someone may have restricted it.
func (u *Users) respellGrant(ctx context.Context, accounts BuiltinAccounts, n naming, customized bool) error {
	database, user := n.stored(accounts.Database), identifier(accounts.User)
	right, wrong := n.pattern(database), naming{literalGrants: !n.literalGrants}.pattern(database)
	// People write a grant with no escapes, and it works. A later statement of an init file may refer to it.
	if right == wrong || customized && !n.literalGrants {
		return nil
	}
	var onlyWrong bool
	err := u.conn.background.QueryRowContext(ctx, "SELECT IFNULL(MAX(db = ?) > MAX(db = ?), 0) FROM mysql.db WHERE user = ? AND host = '%'", wrong, right, accounts.User).Scan(&onlyWrong)
	if err != nil || !onlyWrong {
		return errors.Wrap(err, "checking the application's grant")
	}
	all, err := u.currentGrants(ctx)
	if err != nil {
		return err
	}
	held := excess(all.of(accounts.User, anyHost).privileges[scope{database: wrong}], nil)
	if len(held) == 0 {
		return nil
	}
	if err := u.beforeWrites(ctx); err != nil {
		return err
	}
	err = u.write(ctx, "GRANT "+strings.Join(held, ", ")+" ON "+identifier(right)+".* TO "+user)
	if err == nil {
		err = u.write(ctx, "REVOKE ALL ON "+identifier(wrong)+".* FROM "+user)
	}
	return errors.Wrap(err, "correcting the application's grant")
}

// ErrPasswordKept means that Provision did everything except change a password that the server's policy rejects.
var ErrPasswordKept = errors.New("the old password stays")

const anyHost = "%"

// builtinAccount is an account that Provision maintains. It may log in from any host.
type builtinAccount struct {
	user, password string
	// alsoLocal gives the same password to the user's account at localhost, unless that account logs in without one.
	alsoLocal bool
	// setUp holds the statements that give the account its privileges.
	setUp []string
	// customized leaves the privileges and the lock of an account that exists as they are.
	customized bool
}

// reconcileBuiltin creates or corrects one account. It sets the password last, so a correct password proves that the
// earlier steps were done, even if the agent crashed in between.
func (u *Users) reconcileBuiltin(ctx context.Context, account builtinAccount, logins []login) error {
	var wrong []login
	if local, ok := findLogin(logins, "localhost"); ok && account.alsoLocal &&
		(local.takesPassword() || !local.pluginLoaded) && !u.hasPassword(local, account.password) {
		wrong = append(wrong, local)
	}
	remote, exists := findLogin(logins, anyHost)
	if !exists || !u.hasPassword(remote, account.password) {
		wrong = append(wrong, remote)
	}
	if len(wrong) == 0 {
		return nil
	}
	customized := account.customized && exists
	if err := u.beforeWrites(ctx); err != nil {
		return err
	}
	// This runs only if the account is missing. For an existing account, MySQL 8.0 logs the statement with the password
	// in place of its hash, and an 8.4 applier stops at it.
	if !exists {
		if err := u.write(ctx, "CREATE USER IF NOT EXISTS ? IDENTIFIED BY ?", account.user, password.New()); err != nil {
			return err
		}
		created, err := u.logins(ctx, account.user)
		wrong[len(wrong)-1], exists = findLogin(created, anyHost)
		if err != nil || !exists {
			return errors.Errorf("it is not in mysql.user once it has been created (%v)", err)
		}
	}
	marked, err := u.outsideReplicas.markedAccounts(ctx)
	if err != nil {
		return err
	}
	// If root is shut out of the binlog, it has been set up before. Granting it ALL again would undo the shut-out.
	if customized || marked[Account{account.user, anyHost}].has(shutOut) && account.user == "root" {
		account.setUp = nil
	}
	for _, statement := range account.setUp {
		if err := u.write(ctx, statement); err != nil {
			return err
		}
	}
	for _, l := range wrong {
		unlock := " ACCOUNT UNLOCK"
		if customized || marked[Account{l.user, l.host}].has(owedUnlock) {
			unlock = ""
		}
		if err := u.write(ctx, "ALTER USER ?@? "+l.identify()+" ?"+unlock, l.user, l.host, account.password); err != nil {
			return err
		}
		if err := u.notePassword(ctx, l.user, l.host, account.password); err != nil {
			return err
		}
	}
	return nil
}
