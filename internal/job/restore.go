package job

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/archive"
	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// restore fills the volume. Its state says NoData until the last step, so after a kill the next run starts over.
func (j *job) restore(ctx context.Context, backupPath string, task protocol.RestoreTask) (protocol.Result, error) {
	asked := restoreRequest{Path: backupPath, Until: task.Until, Cluster: task.Cluster}
	earlier, err := earlierRestore(j.server.Volume)
	if err != nil {
		return protocol.Result{}, err
	}
	if earlier != nil && earlier.Request == asked {
		return earlier.Result, nil
	}
	var plan archive.Plan
	err = j.step("finding the backup", func() (err error) {
		plan, err = archive.Locate(ctx, j.store, backupPath, task.Until, time.Now())
		return err
	})
	if err != nil {
		return protocol.Result{}, err
	}
	bounded, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	release, err := j.server.Version(bounded)
	if err != nil {
		return protocol.Result{}, err
	}
	if err := canOpen(release, plan.Backup.MysqlVersion, task.AllowDowngrade); err != nil {
		return protocol.Result{}, finalError{err}
	}
	if err := j.step("downloading the backup", func() error { return j.download(ctx, plan.Backup) }); err != nil {
		return protocol.Result{}, err
	}
	serverUUID := uuid.NewString()
	restored, err := j.rollForward(ctx, plan, task.MyCnf, serverUUID)
	if err != nil {
		return protocol.Result{}, err
	}
	result := resultOf(plan.Backup)
	result.Version, result.GTIDs, result.Until, result.Warning = restored.release, restored.held.String(), plan.Until, restored.warning
	return result, j.step("syncing the data", func() error { return markRestored(j.server.Volume, asked, result, restored.held, serverUUID) })
}

// canOpen returns why this release of mysqld must not be started on data of that one.
func canOpen(release, dataRelease string, allowDowngrade bool) error {
	image, err := version.Parse(release)
	if err != nil {
		return err
	}
	data, err := version.Parse(dataRelease)
	if err != nil {
		return err
	}
	between, skips := data.Series().Skips(image.Series())
	switch {
	case skips:
		return errors.Errorf("the backup is of MySQL %s, and an upgrade to the image's %s cannot skip %s. Restore it on %s, then upgrade",
			data, image, between, between)
	case image.Compare(data) >= 0:
		return nil
	case !data.CanDowngradeTo(image):
		return errors.Errorf("the backup is of MySQL %s, which the image's older %s cannot open. Use an image of %s or later", data, image, data)
	case !allowDowngrade:
		return errors.Errorf("the backup is of MySQL %s, and the image has the older %s. Use an image of %s or later, or allow the downgrade",
			data, image, data)
	default:
		return nil
	}
}

func (j *job) download(ctx context.Context, stored backup.Backup) error {
	volume := j.server.Volume
	// The state goes first, or a directory that is left half-made would look like somebody else's, or like a whole one.
	if err := volume.Store(election.Volume{}); err != nil {
		return err
	}
	if err := volume.RemoveData(); err != nil {
		return err
	}
	err := backup.Extract(ctx, j.store, stored, volume.DataDir(), func(done, total int64) {
		j.progress(fmt.Sprintf("downloading the backup: %d%% of %s", 100*done/max(total, 1), sizeText(total)))
	})
	if errors.Is(err, syscall.ENOSPC) {
		return errors.Wrapf(err, "the volume is too small for the backup's %s of data, so raise its size", sizeText(stored.DataSize))
	}
	return err
}

// restoredData is the data after a replay.
type restoredData struct {
	held             gtid.Set
	release, warning string
}

// rollForward takes the downloaded data to the plan's end, and leaves it cleanly shut down.
func (j *job) rollForward(ctx context.Context, plan archive.Plan, myCnf, serverUUID string) (restoredData, error) {
	var in *instance
	var incomplete *incompleteTables
	err := j.step("starting mysqld on the backup", func() (err error) {
		in, incomplete, err = j.startForReplay(ctx, myCnf, serverUUID)
		return err
	})
	if err != nil {
		return restoredData{}, err
	}
	defer in.kill()
	held := plan.Backup.GTIDs
	if err := in.requireExactly(ctx, held); err != nil {
		return restoredData{}, errors.Wrap(err, "comparing the backup with its manifest")
	}
	if err := incomplete.readBackup(ctx, in); err != nil {
		return restoredData{}, err
	}
	if err := in.do(ctx, func(ctx context.Context) error { return j.server.Volume.MendArchiveTables(ctx, in.client) }); err != nil {
		return restoredData{}, errors.Wrap(err, "making the ARCHIVE tables usable")
	}
	if len(plan.Segments) > 0 {
		err := j.step("replaying binlogs", func() (err error) {
			r := &replay{job: j, in: in, next: plan.Open(j.store).Next, segments: len(plan.Segments), reached: held, incomplete: incomplete}
			held, err = r.run(ctx)
			return err
		})
		if err != nil {
			return restoredData{}, err
		}
	}
	suspects, err := incomplete.suspectTables(ctx, in)
	if err != nil {
		return restoredData{}, err
	}
	err = j.step("stopping mysqld", func() error {
		if err := in.do(ctx, in.client.DropChannel, in.client.PurgeBinlogs); err != nil {
			return err
		}
		if err := in.requireExactly(ctx, held); err != nil {
			return err
		}
		return in.shutDown(ctx)
	})
	if err != nil {
		return restoredData{}, err
	}
	// Only now has all of mysqld's log surely been read.
	return restoredData{held, in.version, incomplete.warning(suspects)}, incomplete.requireOthersExact()
}

// startForReplay starts a server that passes over rows that do not fit, together with what judges those.
func (j *job) startForReplay(ctx context.Context, myCnf, serverUUID string) (*instance, *incompleteTables, error) {
	watched, incomplete := *j, newIncompleteTables(j.server.Log)
	watched.server.Log = incomplete
	in, err := watched.start(ctx, myCnf+replayCnf, serverUUID)
	return in, incomplete, err
}
