package mysql

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/password"
)

// Accounts is what a leader keeps in place.
type Accounts struct {
	Database, User                        string
	Password, RootPassword, ClonePassword string
}

// Provision creates the database and the accounts, or corrects their passwords. If they work, it writes nothing.
func (c *Client) Provision(ctx context.Context, accounts Accounts) error {
	naming, err := c.naming(ctx)
	if err != nil {
		return err
	}
	var kept error
	for _, account := range []account{
		{user: "root", password: accounts.RootPassword, alsoLocal: true, setUp: []string{"GRANT ALL ON *.* TO root WITH GRANT OPTION"}},
		{user: cloneUser, password: accounts.ClonePassword, setUp: []string{
			"GRANT BACKUP_ADMIN, CONNECTION_ADMIN ON *.* TO " + cloneUser,
			"ALTER USER " + cloneUser + " REQUIRE SSL PASSWORD EXPIRE NEVER",
		}},
		{user: accounts.User, password: accounts.Password, setUp: []string{
			"CREATE DATABASE IF NOT EXISTS " + identifier(accounts.Database),
			"GRANT ALL ON " + identifier(naming.pattern(accounts.Database)) + ".* TO " + identifier(accounts.User),
		}},
	} {
		logins, err := c.logins(ctx, account.user)
		if err == nil {
			err = c.keep(ctx, account, logins)
		}
		switch _, existed := findLogin(logins, anyHost); {
		case PasswordRefused(err) && existed:
			kept = fmt.Errorf("%w for %q: %w", ErrPasswordKept, account.user, err)
		case err != nil:
			return errors.Wrapf(err, "setting up the account %q", account.user)
		}
	}
	return cmp.Or(c.respellGrant(ctx, accounts, naming), kept)
}

// respellGrant follows a change of partial_revokes, after which the application's grant names another database, or many.
func (c *Client) respellGrant(ctx context.Context, accounts Accounts, n naming) error {
	database, user := n.stored(accounts.Database), identifier(accounts.User)
	right, wrong := n.pattern(database), naming{literalGrants: !n.literalGrants}.pattern(database)
	if right == wrong {
		return nil
	}
	var onlyWrong bool
	err := c.upkeep.QueryRowContext(ctx, "SELECT IFNULL(MAX(db = ?) > MAX(db = ?), 0) FROM mysql.db WHERE user = ? AND host = '%'", wrong, right, accounts.User).Scan(&onlyWrong)
	if err == nil && onlyWrong {
		err = c.Barrier(ctx)
	}
	for _, statement := range []string{"GRANT ALL ON " + identifier(right) + ".* TO " + user, "REVOKE ALL ON " + identifier(wrong) + ".* FROM " + user} {
		if err == nil && onlyWrong {
			_, err = c.logged.ExecContext(ctx, statement)
		}
	}
	return errors.Wrap(err, "checking the application's grant")
}

// ErrPasswordKept means that Provision has done all but change a password that the server's policy refuses.
var ErrPasswordKept = errors.New("the old password stays")

const anyHost = "%"

// account may log in from any host.
type account struct {
	user, password string
	// alsoLocal gives the password to the user's account for the socket too, unless that logs in without one.
	alsoLocal bool
	setUp     []string
}

// keep sets the passwords last, so that one that is right shows that the rest was done.
func (c *Client) keep(ctx context.Context, account account, logins []login) error {
	var wrong []login
	if local, ok := findLogin(logins, "localhost"); ok && account.alsoLocal &&
		(local.takesPassword() || !local.pluginLoaded) && !c.hasPassword(local, account.password) {
		wrong = append(wrong, local)
	}
	remote, exists := findLogin(logins, anyHost)
	if !exists || !c.hasPassword(remote, account.password) {
		wrong = append(wrong, remote)
	}
	if len(wrong) == 0 {
		return nil
	}
	// While a statement on accounts waits for its acknowledgement, no follower can begin to replicate.
	if err := c.Barrier(ctx); err != nil {
		return err
	}
	// For an account that exists, 8.0 logs this with the password in place of its hash, and an applier of 8.4 stops there.
	if !exists {
		if _, err := c.logged.ExecContext(ctx, "CREATE USER IF NOT EXISTS ? IDENTIFIED BY ?", account.user, password.New()); err != nil {
			return errors.WithStack(err)
		}
		created, err := c.logins(ctx, account.user)
		if wrong[len(wrong)-1], exists = findLogin(created, anyHost); err != nil || !exists {
			return errors.Errorf("it is not in mysql.user once it has been created (%v)", err)
		}
	}
	marked, err := c.markedAccounts(ctx)
	if err != nil {
		return err
	}
	// If root is shut out, it was set up before, and doing so again would give it the binlog back.
	if marked[Account{account.user, anyHost}].has(shutOut) && account.user == "root" {
		account.setUp = nil
	}
	for _, statement := range account.setUp {
		if _, err := c.logged.ExecContext(ctx, statement); err != nil {
			return errors.WithStack(err)
		}
	}
	for _, l := range wrong {
		unlock := " ACCOUNT UNLOCK"
		if marked[Account{l.user, l.host}].has(owedUnlock) {
			unlock = ""
		}
		if _, err := c.logged.ExecContext(ctx, "ALTER USER ?@? "+l.identify()+" ?"+unlock, l.user, l.host, account.password); err != nil {
			return errors.WithStack(err)
		}
		if err := c.notePassword(ctx, l.user, l.host, account.password); err != nil {
			return err
		}
	}
	return nil
}
