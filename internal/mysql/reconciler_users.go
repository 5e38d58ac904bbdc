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
	if user.Name == "root" || strings.HasPrefix(user.Name, "mysql.") || isSystemAccount(user.Name) || !user.Drop && user.Password == "" {
		return invalidEntry{errors.New("it is a system account, or has no password")}
	}
	logins, err := r.users.logins(ctx, user.Name)
	if err != nil {
		return errors.Wrap(err, "looking the account up")
	}
	var errs []error
	complete := true
	for _, host := range user.Hosts {
		l, exists := findLogin(logins, host)
		if exists {
			errs = append(errs, r.correctLogin(ctx, user, l))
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
			errs = append(errs, r.write(ctx, "DROP USER IF EXISTS "+l.account()))
		}
	}
	return mostSerious(errs)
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
	identify := "IDENTIFIED BY"
	if r.MixedSeries { // the next series may lack the plugin that my.cnf chooses
		identify = identifiedBy
	}
	if err := r.write(ctx, "CREATE USER ?@? "+identify+" ?"+limits(user), user.Name, host, user.Password, user.MaxConnections); err != nil {
		return err
	}
	return r.users.notePassword(ctx, user.Name, host, user.Password)
}

// correctLogin corrects the limits and the password of an existing account. It does not unlock the account, because an
// administrator may have locked it in an emergency.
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
	if r.users.hasPassword(l, user.Password) {
		return nil
	}
	if err := r.write(ctx, "ALTER USER ?@? "+l.identify()+" ?", l.user, l.host, user.Password); err != nil {
		return err
	}
	return r.users.notePassword(ctx, l.user, l.host, user.Password)
}
