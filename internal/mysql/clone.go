package mysql

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pkg/errors"
)

// Clone replaces the server's data with the donor's. mysqld then stops, and finishes the work when it next starts.
// A donor gives one clone at a time, so this waits its turn behind a backup or another new member.
func (c *Client) Clone(ctx context.Context, donor Donor) error {
	if err := c.trust(ctx, donor); err != nil {
		return err
	}
	for {
		err := c.exec(ctx, "CLONE INSTANCE FROM ?@?:? IDENTIFIED BY ? REQUIRE SSL", cloneUser, donor.Host, donor.Port, donor.Password)
		if errorNumber(err) == errRestartFailed {
			return nil // the copy is whole, and mysqld only says that it will not restart itself
		}
		if !donorBusy(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

// donorBusy reads the message, because every error of the donor's arrives under one number.
func donorBusy(err error) bool {
	return errorNumber(err) == errCloneDonor && strings.Contains(err.Error(), fmt.Sprintf(": %d :", errTooManyClones))
}

// CloneTo copies the donor's data into a folder that does not exist yet. The server's own data stays as it is.
func (c *Client) CloneTo(ctx context.Context, donor Donor, folder string) error {
	if err := c.trust(ctx, donor); err != nil {
		return err
	}
	_, err := c.local.ExecContext(ctx, "CLONE INSTANCE FROM ?@?:? IDENTIFIED BY ? DATA DIRECTORY = ? REQUIRE SSL",
		cloneUser, donor.Host, donor.Port, donor.Password, folder)
	return errors.WithStack(err)
}

func (c *Client) trust(ctx context.Context, donor Donor) error {
	return c.exec(ctx, "SET GLOBAL clone_valid_donor_list = ?, GLOBAL clone_ssl_ca = ?", donor.address(), donor.AuthorityFile)
}

// CloneProgress is how far the newest clone has come.
type CloneProgress struct {
	Bytes int64
	// Syncing is true in the last stage, which needs no donor and counts no bytes.
	Syncing bool
}

// CloneProgress may be called beside CloneTo.
func (c *Client) CloneProgress(ctx context.Context) (CloneProgress, error) {
	var progress CloneProgress
	err := c.upkeep.QueryRowContext(ctx, `SELECT IFNULL(SUM(DATA), 0), IFNULL(MAX(STAGE = 'FILE SYNC' AND STATE = 'In Progress'), 0)
		FROM performance_schema.clone_progress`).Scan(&progress.Bytes, &progress.Syncing)
	return progress, errors.Wrap(err, "reading the clone's progress")
}

// UnclonedTables names the first few tables whose rows a clone leaves out, because they are not InnoDB's.
func (c *Client) UnclonedTables(ctx context.Context) ([]string, error) {
	names, err := c.names(ctx, `SELECT CAST(CONCAT(TABLE_SCHEMA, '.', TABLE_NAME) AS BINARY) FROM information_schema.TABLES
		WHERE TABLE_TYPE = 'BASE TABLE' AND ENGINE NOT IN ('InnoDB', 'BLACKHOLE')
		AND TABLE_SCHEMA NOT IN ('mysql', 'performance_schema') ORDER BY 1 LIMIT 5`)
	return names, errors.Wrap(err, "listing the tables")
}

// EncryptedTablespaces names the first few that cannot be read without a keyring.
func (c *Client) EncryptedTablespaces(ctx context.Context) ([]string, error) {
	names, err := c.names(ctx, `SELECT NAME FROM information_schema.INNODB_TABLESPACES WHERE ENCRYPTION = 'Y' ORDER BY 1 LIMIT 5`)
	return names, errors.Wrap(err, "listing the tablespaces")
}

// OutOfSpace reports whether the server says that a disk is full.
func OutOfSpace(err error) bool {
	return IsServerError(err) && (errorNumber(err) == errCloneDiskSpace || strings.Contains(err.Error(), "No space left on device"))
}
