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

// warnings are about what did not keep a backup from being taken.
type warnings []string

func (w *warnings) add(err error) {
	if err != nil {
		slog.Warn(err.Error())
		*w = append(*w, err.Error())
	}
}

func (j *job) backUp(ctx context.Context, backupPath string, task protocol.BackupTask) (protocol.Result, error) {
	var warned warnings
	history := path.Dir(backupPath)
	// This fails fast if the storage does not answer. It finds a backup if a pod was lost just before its last word.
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

func (j *job) takeBackup(ctx context.Context, backupPath string, task protocol.BackupTask, warned *warnings) (backup.Backup, error) {
	earlier, before := *warned, j.readLeaderState(ctx, task.Leader)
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

// verifyCopy starts a server on the copy, which alone tells what that holds, and leaves it cleanly shut down.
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

func inspectCopy(ctx context.Context, in *instance, manifest *backup.Manifest, warned *warnings) error {
	encrypted, err := queryServer(ctx, in, in.client.EncryptedTablespaces)
	if err != nil {
		return err
	}
	if len(encrypted) > 0 {
		return finalf("a backup holds no keyring, so it could not restore encrypted tablespaces such as %s. "+
			"Decrypt them, and encrypt the volumes and the storage instead", strings.Join(encrypted, ", "))
	}
	uncloned, err := queryServer(ctx, in, in.client.UnclonedTables)
	if err != nil {
		return err
	}
	if len(uncloned) > 0 {
		warned.add(errors.Errorf("tables that are not InnoDB's are empty in the backup, such as %s. Convert them with ALTER TABLE",
			strings.Join(uncloned, ", ")))
	}
	if err := in.do(ctx, in.client.DropChannel); err != nil {
		return err
	}
	state, err := queryServer(ctx, in, in.client.State)
	manifest.GTIDs, manifest.MysqlVersion = state.Executed, in.version
	return err
}
