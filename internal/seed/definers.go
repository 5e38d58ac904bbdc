package seed

import (
	"context"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/upstream"
)

// lendDefiners creates a locked account for each definer that the target lacks. MySQL creates a view whose own definer is
// missing, but none that reads such a view, or calls such a function.
func (c *copier) lendDefiners(ctx context.Context) error {
	for _, definer := range c.snapshot.catalog.definers() {
		at := strings.LastIndexByte(definer, '@')
		user, host := definer[:max(at, 0)], definer[at+1:]
		var exists bool
		if err := c.targets[0].QueryRowContext(ctx, "SELECT COUNT(*) FROM mysql.user WHERE user = ? AND host = ?", user, host).Scan(&exists); err != nil {
			return errors.WithStack(err)
		}
		if exists {
			continue
		}
		account := upstream.Identifier(user) + "@" + upstream.Identifier(host)
		if err := execAll(ctx, c.targets[0], "CREATE USER "+account+" ACCOUNT LOCK", "GRANT SELECT, EXECUTE, SHOW VIEW ON *.* TO "+account); err != nil {
			return errors.Wrapf(err, "standing in for the definer %s", account)
		}
		c.lent = append(c.lent, account)
	}
	return nil
}

func (c *copier) dropDefiners(ctx context.Context) error {
	if len(c.lent) == 0 {
		return nil
	}
	return errors.Wrap(execAll(ctx, c.targets[0], "DROP USER "+strings.Join(c.lent, ", ")), "dropping the accounts that stood in for the definers")
}
