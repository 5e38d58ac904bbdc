package upstream

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Account is one row of a source's mysql.user, with its grants.
type Account struct {
	User, Host string
	// HexHash is empty if the account has no password.
	Plugin, HexHash string
	Locked          bool
	// TLS is empty, or ANY, X509 or SPECIFIED.
	TLS            string
	MaxConnections int32
	// Grants holds the lines of SHOW GRANTS.
	Grants []string
}

// ownUsers begin the names of the accounts that MySQL, Risso, a distribution or a managed service keeps for itself.
var ownUsers = []string{"mysql.", protocol.AccountPrefix, "debian-sys-maint", "rdsadmin", "rdsrepladmin", "cloudsql", "azure_superuser"}

// Accounts lists the accounts of a source's clients, which leaves root out.
func Accounts(ctx context.Context, source Querier) (accounts []Account, err error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	rows, err := Table(ctx, source, `SELECT user AS name, host AS origin, plugin AS checker, HEX(authentication_string) AS hash, account_locked AS locked,
		ssl_type AS tls, max_user_connections AS sessions FROM mysql.user ORDER BY 1, 2`)
	if err != nil {
		return nil, errors.Wrap(err, "listing the source's accounts, which needs SELECT on mysql.*")
	}
	for _, row := range rows {
		isOwn := slices.ContainsFunc(ownUsers, func(start string) bool { return strings.HasPrefix(row["name"], start) })
		// This role is how Cloud SQL gives its customers' accounts their privileges.
		if row["name"] == "root" || isOwn && row["name"] != "cloudsqlsuperuser" {
			continue
		}
		sessions, _ := strconv.ParseInt(row["sessions"], 10, 32) // a larger limit becomes the largest that fits
		account := Account{
			User: row["name"], Host: row["origin"], Plugin: row["checker"], HexHash: row["hash"], Locked: row["locked"] == "Y", TLS: row["tls"], MaxConnections: int32(sessions),
		}
		lines, err := Table(ctx, source, "SHOW GRANTS FOR "+Identifier(account.User)+"@"+Identifier(account.Host))
		if err != nil {
			return nil, errors.Wrapf(err, "reading the grants of %s", account)
		}
		for _, line := range lines {
			account.Grants = slices.AppendSeq(account.Grants, maps.Values(line))
		}
		accounts = append(accounts, account)
	}
	return accounts, nil
}

// String keeps the hash out of messages.
func (a Account) String() string { return a.User + "@" + a.Host }
