package mysql

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/privilege"
	"risso.dev/mysql-operator/internal/protocol"
)

// keepGrants changes only what differs, so that no privilege that stays is missing for a moment.
func (r *round) keepGrants(ctx context.Context, user protocol.User, l login, all holdings) error {
	wanted, err := r.wantedGrants(user.Permissions)
	if err != nil {
		return invalidEntry{err}
	}
	held := all.of(l.user, l.host)
	var errs []error
	revoke := func(what string) { errs = append(errs, r.write(ctx, "REVOKE "+what+" FROM "+l.account())) }
	for _, other := range held.others {
		revoke(other)
	}
	// The grant option has a statement of its own: beside every static privilege, MySQL reads it as REVOKE ALL.
	for _, on := range sortedScopes(held.privileges) {
		privileges := held.privileges[on]
		if user.GrantOption && len(wanted[on]) > 0 || !slices.Contains(slices.Collect(maps.Values(privileges)), true) {
			continue
		}
		// Dynamic privileges would keep it in the server's memory, so they go first, and come back without it.
		if dynamic := slices.DeleteFunc(slices.Sorted(maps.Keys(privileges)), isStatic); len(dynamic) > 0 {
			revoke(strings.Join(dynamic, ", ") + " ON " + on.String())
			maps.DeleteFunc(privileges, func(name string, _ bool) bool { return !isStatic(name) })
		}
		revoke("GRANT OPTION ON " + on.String())
	}
	// Grants come before what is left to revoke, for a privilege that moves from a database to one of its tables.
	for _, on := range sortedScopes(wanted) {
		names := wanted[on]
		if spelled := expand(names, on, all); held.shutOut && slices.Contains(spelled, replicationPrivilege) {
			errs = append(errs, notYet{errors.New("the account is shut out of the binlog, because a replica acknowledged commits with it. " +
				OutsiderRemediation(Account{l.user, l.host}))})
			names = slices.DeleteFunc(slices.Sorted(slices.Values(spelled)), func(name string) bool {
				return name == replicationPrivilege || !lacks(held.privileges[on], []string{name}, user.GrantOption)
			})
		}
		if !lacks(held.privileges[on], expand(names, on, all), user.GrantOption) {
			continue
		}
		statement := "GRANT " + strings.Join(names, ", ") + " ON " + on.String() + " TO " + l.account()
		if user.GrantOption {
			statement += " WITH GRANT OPTION"
		}
		if err = cmp.Or(r.requireOneSeries(names), r.requireTable(ctx, on, names)); err == nil {
			err = r.write(ctx, statement)
		}
		errs = append(errs, err)
	}
	for _, on := range sortedScopes(held.privileges) {
		if names := excess(held.privileges[on], wanted[on]); len(names) > 0 {
			revoke(strings.Join(names, ", ") + " ON " + on.String())
		}
	}
	return gravest(errs)
}

// wantedGrants merges the permissions by scope. Parsing each privilege again keeps any other text out of a statement.
func (r *round) wantedGrants(permissions []protocol.Permission) (map[scope][]string, error) {
	wanted := map[scope][]string{}
	for _, permission := range permissions {
		var scopes []scope
		for _, table := range permission.Tables {
			scopes = append(scopes, scope{r.stored(permission.Database), r.stored(table)})
		}
		if len(scopes) == 0 {
			scopes = []scope{{database: r.pattern(r.stored(permission.Database))}}
		}
		for _, on := range scopes {
			names, err := privilege.Parse(slices.Concat(wanted[on], permission.Privileges), on.level())
			if err != nil {
				return nil, err
			}
			wanted[on] = names
		}
	}
	return wanted, nil
}

// expand spells out ALL. For the server that includes the dynamic privileges, which the agent is given at each start.
func expand(names []string, on scope, all holdings) []string {
	switch {
	case !slices.Contains(names, privilege.All):
		return names
	case on.level() == privilege.Server:
		return slices.Collect(maps.Keys(all.of(agentUser, anyHost).privileges[on]))
	}
	return on.level().Static()
}

func isStatic(name string) bool { return !privilege.IsDynamic(name) }

func lacks(held map[string]bool, wanted []string, grantOption bool) bool {
	return slices.ContainsFunc(wanted, func(name string) bool {
		grantable, isHeld := held[name]
		return !isHeld || grantOption && !grantable
	})
}

func excess(held map[string]bool, wanted []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(held)), func(name string) bool {
		return name == noPrivilege || slices.Contains(wanted, name) || slices.Contains(wanted, privilege.All)
	})
}

// requireOneSeries holds a dynamic privilege back during an upgrade, because the next series may have dropped it.
func (r *round) requireOneSeries(names []string) error {
	if r.MixedSeries && slices.ContainsFunc(names, privilege.IsDynamic) {
		return notYet{errors.New("waiting for every member to run the same series of MySQL, to grant a dynamic privilege; the rest is in place")}
	}
	return nil
}

// requireTable spares a statement that would fail: MySQL grants nothing on a table that is not there, unless with CREATE.
func (r *round) requireTable(ctx context.Context, on scope, names []string) error {
	if on.table == "" || slices.Contains(names, "CREATE") || slices.Contains(names, privilege.All) {
		return nil
	}
	var exists bool
	err := r.client.upkeep.QueryRowContext(ctx, "SELECT COUNT(*) > 0 FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
		on.database, on.table).Scan(&exists)
	if err == nil && !exists {
		return notYet{errors.Errorf("waiting for the table %s to exist; the rest is in place", on)}
	}
	return errors.Wrapf(err, "looking for the table %s", on)
}

func sortedScopes[V any](byScope map[scope]V) []scope {
	return slices.SortedFunc(maps.Keys(byScope), func(a, b scope) int {
		return cmp.Or(strings.Compare(a.database, b.database), strings.Compare(a.table, b.table))
	})
}
