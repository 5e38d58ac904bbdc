package job

import (
	"context"
	"log/slog"
	"path"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/archive"
	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

// warnings collects the problems that did not prevent a backup.
type warnings []string

func (w *warnings) add(err error) {
	if err != nil {
		slog.Warn(err.Error())
		*w = append(*w, err.Error())
	}
}

// backUp takes the backup at a path, unless it exists already, and then applies retention. A failure to clean up or
// to prune is only a warning.
func (j *job) backUp(ctx context.Context, backupPath string, task protocol.BackupTask) (protocol.Result, error) {
	var warned warnings
	history := path.Dir(backupPath)
	// Reading first fails fast if the storage is unreachable. It also finds the backup of an earlier pod that was
	// lost just before it could report its result.
	stored, err := backup.Read(ctx, j.store, backupPath)
	if errors.Is(err, storage.ErrNotFound) {
		warned.add(j.step("removing what failed backups left", func() error { return backup.Sweep(ctx, j.store, history) }))
		stored, err = j.takeBackup(ctx, backupPath, task, &warned)
	}
	if err != nil {
		return protocol.Result{}, err
	}
	result := resultOf(stored)
	if task.Keep > 0 {
		warned.add(j.step("removing old backups", func() error {
			pruned, err := backup.Prune(ctx, j.store, history, task.Keep)
			if err != nil {
				return err
			}
			result.PrunedBefore, result.Damaged = pruned.Before, pruned.Damaged
			return archive.Prune(ctx, j.store, history, pruned.Kept)
		}))
	}
	result.Warning = strings.Join(warned, "; ")
	return result, nil
}

// takeBackup clones a member, verifies the copy and stores it.
//
// A backup must hold only transactions that the leader has, because the archive comes from the leader's binlogs. Say
// that the cloned follower has A:1-100 and the errant B:1. No position in the archive includes B:1, so no binlogs
// could be replayed on that backup. The copy is then discarded, with its warnings, and the leader is cloned instead.
func (j *job) takeBackup(ctx context.Context, backupPath string, task protocol.BackupTask, warned *warnings) (backup.Backup, error) {
	earlier, before := *warned, j.readLeaderState(ctx, task.Leader)
	before.ofStandby = task.OfStandby
	manifest, err := j.verifiedCopy(ctx, task, warned)
	if err == nil && j.leaderLacks(ctx, task.Leader, before, manifest.GTIDs) {
		*warned, task.Donors = earlier, []string{task.Leader}
		warned.add(errors.New("the first member that was cloned held transactions that the leader did not, so the leader was cloned"))
		manifest, err = j.verifiedCopy(ctx, task, warned)
	}
	if err != nil {
		return backup.Backup{}, err
	}
	err = j.step("storing the backup", func() (err error) {
		manifest, err = backup.Write(ctx, j.store, backupPath, j.server.Volume.DataDir(), mysqld.Dispensable, manifest)
		return err
	})
	return backup.Backup{Path: backupPath, Manifest: manifest}, err
}

// verifiedCopy clones a member into the data directory, verifies the copy, and returns the manifest for it.
func (j *job) verifiedCopy(ctx context.Context, task protocol.BackupTask, warned *warnings) (backup.Manifest, error) {
	copied, err := j.clone(ctx, task)
	if err != nil {
		return backup.Manifest{}, err
	}
	manifest := backup.Manifest{
		Time:  copied.UTC().Truncate(time.Second).Add(time.Second),
		Image: task.Image, InitCnf: task.InitCnf, Automatic: task.Keep > 0,
	}
	err = j.verifyCopy(ctx, task.MyCnf+smallCnf, &manifest, warned)
	return manifest, err
}

// verifyCopy starts a server on the copy and shuts it down cleanly. That shows that the copy can be opened, and is
// the only way to learn exactly which transactions it holds.
func (j *job) verifyCopy(ctx context.Context, myCnf string, manifest *backup.Manifest, warned *warnings) error {
	var in *instance
	err := j.step("starting a server on the copy", func() (err error) {
		in, err = j.start(ctx, myCnf, uuid.NewString())
		return err
	})
	if err != nil {
		return err
	}
	defer in.kill()
	if err := j.step("examining the copy", func() error { return inspectCopy(ctx, in, manifest, warned) }); err != nil {
		return err
	}
	return j.step("stopping the server on the copy", func() error { return in.shutDown(ctx) })
}

// inspectCopy rejects a copy that could not be restored, and warns of tables that the clone left empty. It drops the
// donor's replication channel, and records the GTIDs and the version in the manifest.
func inspectCopy(ctx context.Context, in *instance, manifest *backup.Manifest, warned *warnings) error {
	encrypted, err := queryServer(ctx, in, in.client.Tables.EncryptedTablespaces)
	if err != nil {
		return err
	}
	if len(encrypted) > 0 {
		return finalf("a backup holds no keyring, so it could not restore encrypted tablespaces such as %s. "+
			"Decrypt them, and encrypt the volumes and the storage instead", strings.Join(encrypted, ", "))
	}
	uncloned, err := queryServer(ctx, in, in.client.Tables.UnclonedTables)
	if err != nil {
		return err
	}
	if len(uncloned) > 0 {
		warned.add(errors.Errorf("tables that are not InnoDB's are empty in the backup, such as %s. Convert them with ALTER TABLE",
			strings.Join(uncloned, ", ")))
	}
	if err := in.do(ctx, in.client.Follower.DropChannels); err != nil {
		return err
	}
	state, err := queryServer(ctx, in, in.client.Status.State)
	manifest.GTIDs, manifest.MysqlVersion = state.Executed, in.version
	return err
}
