package mysql

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// UpgradePrecheck looks for what would not survive a step to the next series.
func (c *Client) UpgradePrecheck(ctx context.Context) (protocol.UpgradePrecheck, error) {
	// Nobody logs in as one of MySQL's own accounts, or as a role, which is a locked account with no password.
	accounts, err := c.names(ctx, `SELECT CAST(CONCAT(user, '@', host) AS BINARY) FROM mysql.user
		WHERE plugin = 'mysql_native_password' AND NOT (account_locked = 'Y' AND
			(user IN ('mysql.sys', 'mysql.session', 'mysql.infoschema') OR authentication_string = ''))
		ORDER BY 1 LIMIT 5`)
	return protocol.UpgradePrecheck{NativePassword: accounts}, errors.Wrap(err, "listing the accounts")
}
