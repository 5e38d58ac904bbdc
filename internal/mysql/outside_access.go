package mysql

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Account names one row of mysql.user.
type Account struct{ User, Host string }

// String quotes the account for a statement.
func (a Account) String() string { return identifier(a.User) + "@" + identifier(a.Host) }

// binlogAccess says how an account is able to read the binlog.
type binlogAccess struct {
	Account
	// privileged is true if the account itself has REPLICATION SLAVE.
	privileged bool
	// indirect is true if one of the account's roles has that privilege, or an account that it may act as through
	// PROXY.
	indirect        bool
	locked, shutOut bool
}

// accessOf finds the account that a session logged in with. No system table shows that, so it repeats the way that the
// server matches a user and a host to an account.
func (o *OutsideReplicas) accessOf(ctx context.Context, s protocol.Session) (binlogAccess, error) {
	unknown := binlogAccess{Account: Account{s.User, anyHost}}
	type candidate struct {
		binlogAccess
		matchesPattern bool
		mandatoryRoles string
	}
	candidates, err := query(ctx, o.conn.local, func(a *candidate) []any {
		return []any{&a.User, &a.Host, &a.privileged, &a.locked, &a.shutOut, &a.matchesPattern, &a.mandatoryRoles}
	}, `SELECT user, host, repl_slave_priv = 'Y', account_locked = 'Y',
		EXISTS (SELECT 1 FROM mysql.role_edges WHERE from_user = ? AND to_user = user AND to_host = host),
		host = '' OR ? LIKE host, IFNULL(@@mandatory_roles, '') FROM mysql.user WHERE user IN (?, '')`, string(shutOut), s.Host, s.User)
	if err != nil {
		return unknown, errors.Wrap(err, "looking the account up")
	}
	candidates = slices.DeleteFunc(candidates, func(a candidate) bool { return !a.matchesPattern && !inNetwork(s.Host, a.Host) })
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(specificity(b.Host), specificity(a.Host)), cmp.Compare(b.User, a.User))
	})
	for i, a := range candidates {
		a.indirect, err = o.readsIndirectly(ctx, a.Account, a.mandatoryRoles)
		if err != nil {
			return unknown, err
		}
		// Among equally specific accounts the server may have chosen any. So one that is already shut out does not end
		// the search if the next one ties with it.
		tied := i+1 < len(candidates) && candidates[i+1].User == a.User && specificity(candidates[i+1].Host) == specificity(a.Host)
		if a.privileged || a.indirect && !a.locked || a.shutOut && !tied {
			return a.binlogAccess, nil
		}
		if a.shutOut {
			unknown = a.binlogAccess
		}
	}
	return unknown, nil // The account has lost the privilege since the session logged in.
}

// mandatoryRole matches one role of mandatory_roles, whose name and host may each be quoted.
var mandatoryRole = regexp.MustCompile("('[^']*'|\"[^\"]*\"|`[^`]*`|[^\\s,@]+)(?:@('[^']*'|\"[^\"]*\"|`[^`]*`|[^\\s,@]+))?")

// readsIndirectly reports whether the account gets REPLICATION SLAVE through a role, a mandatory role or a proxy grant.
func (o *OutsideReplicas) readsIndirectly(ctx context.Context, account Account, mandatoryRoles string) (indirect bool, err error) {
	const quotes = "'\"`"
	holders, args := "(?, ?)", []any{account.User, account.Host}
	for _, role := range mandatoryRole.FindAllStringSubmatch(mandatoryRoles, -1) {
		holders, args = holders+", (?, ?)", append(args, strings.Trim(role[1], quotes), cmp.Or(strings.Trim(role[2], quotes), anyHost))
	}
	err = o.conn.local.QueryRowContext(ctx, `WITH RECURSIVE reached (user, host) AS (
			SELECT user, host FROM mysql.user WHERE (user, host) IN (`+holders+`)
			UNION SELECT from_user, from_host FROM reached JOIN mysql.role_edges ON to_user = user AND to_host = host
			UNION SELECT proxied_user, proxied_host FROM reached JOIN mysql.proxies_priv USING (user, host)
		) SELECT COUNT(*) > 0 FROM reached JOIN mysql.user USING (user, host) WHERE repl_slave_priv = 'Y' AND (user, host) != (?, ?)`,
		append(args, account.User, account.Host)...).Scan(&indirect)
	return indirect, errors.Wrap(err, "looking the account's roles up")
}

// specificity ranks the host of an account as the server does when it matches a login. From the highest rank down: a
// literal address, a network with a prefix length, a network with a mask, and then patterns, by how late their first
// wildcard comes.
func specificity(host string) int {
	const literal, withLength, withMask = 3000, 2000, 1000
	network, isNetwork := parseNetwork(host)
	_, suffix, _ := strings.Cut(host, "/")
	switch wildcard := strings.IndexAny(host, "%_"); {
	case isNetwork && strings.Contains(suffix, "."):
		return withMask + network.Bits()
	case isNetwork:
		return withLength + network.Bits()
	case host == "":
		return 0
	case host == anyHost:
		return 1
	case wildcard >= 0:
		return 2 + wildcard
	}
	return literal
}

// parseNetwork accepts both 10.0.0.0/8 and 10.0.0.0/255.0.0.0.
func parseNetwork(host string) (netip.Prefix, bool) {
	base, suffix, _ := strings.Cut(host, "/")
	if mask, err := netip.ParseAddr(suffix); err == nil && mask.Is4() {
		address, err := netip.ParseAddr(base)
		return netip.PrefixFrom(address, bits.OnesCount32(binary.BigEndian.Uint32(mask.AsSlice()))), err == nil
	}
	network, err := netip.ParsePrefix(host)
	return network, err == nil
}

func inNetwork(client, host string) bool {
	network, ok := parseNetwork(host)
	address, err := netip.ParseAddr(client)
	return ok && err == nil && network.Contains(address)
}
