package mysql

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pkg/errors"
)

// Cloner copies another server's data with MySQL's clone plugin.
type Cloner struct {
	conn *connection
}

// Clone replaces the server's data with the donor's. mysqld then exits, and finishes the clone when it next starts. A
// donor serves one clone at a time, so this waits its turn behind a backup or another new member.
func (c *Cloner) Clone(ctx context.Context, donor Donor) error {
	if err := c.trustDonor(ctx, donor); err != nil {
		return err
	}
	for {
		err := c.conn.exec(ctx, "CLONE INSTANCE FROM ?@?:? IDENTIFIED BY ? REQUIRE SSL", cloneUser, donor.Host, donor.Port, donor.Password)
		if errorNumber(err) == errRestartFailed {
			return nil // the copy is complete, and mysqld only reports that it cannot restart itself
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

// donorBusy reports whether the donor is serving another clone. It has to read the message, because all of the donor's
// errors arrive under one error number.
func donorBusy(err error) bool {
	return errorNumber(err) == errCloneDonor && strings.Contains(err.Error(), fmt.Sprintf(": %d :", errTooManyClones))
}

// CloneTo copies the donor's data into a directory that does not exist yet. The server's own data stays as it is.
func (c *Cloner) CloneTo(ctx context.Context, donor Donor, directory string) error {
	if err := c.trustDonor(ctx, donor); err != nil {
		return err
	}
	encryption := "REQUIRE SSL"
	if donor.Plain {
		encryption = "REQUIRE NO SSL"
	}
	_, err := c.conn.local.ExecContext(ctx, "CLONE INSTANCE FROM ?@?:? IDENTIFIED BY ? DATA DIRECTORY = ? "+encryption,
		cmp.Or(donor.User, cloneUser), donor.Host, donor.Port, donor.Password, directory)
	return errors.WithStack(err)
}

func (c *Cloner) trustDonor(ctx context.Context, donor Donor) error {
	return c.conn.exec(ctx, "SET GLOBAL clone_valid_donor_list = ?, GLOBAL clone_ssl_ca = ?", donor.address(), donor.AuthorityFile)
}

// CloneProgress is how far the newest clone has come.
type CloneProgress struct {
	Bytes int64
	// Syncing is true in the last stage, which no longer needs the donor and does not add to Bytes.
	Syncing bool
}

// CloneProgress reads the progress of the newest clone. It may be called while CloneTo runs.
func (c *Cloner) CloneProgress(ctx context.Context) (CloneProgress, error) {
	var progress CloneProgress
	err := c.conn.background.QueryRowContext(ctx, `SELECT IFNULL(SUM(DATA), 0), IFNULL(MAX(STAGE = 'FILE SYNC' AND STATE = 'In Progress'), 0)
		FROM performance_schema.clone_progress`).Scan(&progress.Bytes, &progress.Syncing)
	return progress, errors.Wrap(err, "reading the clone's progress")
}

// IsClone reports whether the server's data directory began as a clone.
func (c *Cloner) IsClone(ctx context.Context) (bool, error) {
	var isClone bool
	err := c.conn.background.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM performance_schema.clone_status
		WHERE STATE = 'Completed' AND DESTINATION = 'LOCAL INSTANCE'`).Scan(&isClone)
	return isClone, errors.Wrap(err, "asking whether the data is a clone")
}
