package mysql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

func (r *round) keepUsers(ctx context.Context, users []protocol.User) error {
	if len(users) == 0 {
		return nil
	}
	held, err := r.client.holdings(ctx)
	if err != nil {
		return err
	}
	for _, user := range users {
		if err := r.keepEntry(user.Entry, func() error { return r.keepUser(ctx, user, held) }); err != nil {
			return err
		}
	}
	return nil
}

// keepUser goes on after a refusal, so that a grant that fails keeps no other from being revoked.
func (r *round) keepUser(ctx context.Context, user protocol.User, held holdings) error {
	if user.Name == "root" || strings.HasPrefix(user.Name, "mysql.") || isSystemAccount(user.Name) || !user.Drop && user.Password == "" {
		return invalidEntry{errors.New("it is a system account, or has no password")}
	}
	logins, err := r.client.logins(ctx, user.Name)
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
		errs = append(errs, r.keepGrants(ctx, user, login{user: user.Name, host: host}, held))
	}
	// The old hosts stay while a new one is refused, or a bad edit would leave no account at all.
	for _, l := range logins {
		if complete && !slices.Contains(user.Hosts, l.host) {
			errs = append(errs, r.write(ctx, "DROP USER IF EXISTS "+l.account()))
		}
	}
	return gravest(errs)
}

// gravest returns the first error, but one that passes by itself only if there is no other.
func gravest(errs []error) error {
	return cmp.Or(cmp.Or(slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return errors.As(err, new(notYet)) })...), cmp.Or(errs...))
}

func limits(user protocol.User) string {
	if user.RequireTLS {
		return " REQUIRE SSL WITH MAX_USER_CONNECTIONS ?"
	}
	return " REQUIRE NONE WITH MAX_USER_CONNECTIONS ?"
}

func (r *round) createLogin(ctx context.Context, user protocol.User, host string) error {
	identify := "IDENTIFIED BY"
	if r.MixedSeries { // the plugin that my.cnf chooses may be gone in the next
		identify = identifiedBy
	}
	if err := r.write(ctx, "CREATE USER ?@? "+identify+" ?"+limits(user), user.Name, host, user.Password, user.MaxConnections); err != nil {
		return err
	}
	return r.client.notePassword(ctx, user.Name, host, user.Password)
}

// correctLogin leaves a lock alone: a person may have set it in an emergency.
func (r *round) correctLogin(ctx context.Context, user protocol.User, l login) error {
	tlsType := ""
	if user.RequireTLS {
		tlsType = "ANY"
	}
	if l.tlsType != tlsType || l.maxConnections != user.MaxConnections {
		if err := r.write(ctx, "ALTER USER ?@?"+limits(user), l.user, l.host, user.MaxConnections); err != nil {
			return err
		}
	}
	if r.client.hasPassword(l, user.Password) {
		return nil
	}
	if err := r.write(ctx, "ALTER USER ?@? "+l.identify()+" ?", l.user, l.host, user.Password); err != nil {
		return err
	}
	return r.client.notePassword(ctx, l.user, l.host, user.Password)
}
