package job

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/archive"
	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

// job is all that a task has to work with.
type job struct {
	store storage.Store
	// server gets its Volume from volumeDir, in a task that runs mysqld.
	server    mysqld.Server
	volumeDir string

	// These are a backup's way into the members.
	donorPort                  int
	clonePassword, authorities string

	limits limits
	// progress takes a sentence on how far the task has come. It does not block.
	progress func(string)
}

type limits struct {
	// donorRetryTimeout is for how long they are tried again after the first failure, since a failover or a rollout may be under way.
	donorRetryTimeout time.Duration
	// donorIdleTimeout is for how long a clone may receive nothing.
	donorIdleTimeout time.Duration
	// leaderTimeout is for how long it is given to show that it holds what was copied.
	leaderTimeout time.Duration
	// applierIdleTimeout is for how long the applier may have nothing to do while transactions are missing.
	applierIdleTimeout time.Duration
	// batchBytes is the size of relay log after which it is applied.
	batchBytes int64
}

var defaultLimits = limits{
	donorRetryTimeout: 2 * time.Minute, donorIdleTimeout: time.Minute, leaderTimeout: 15 * time.Second, applierIdleTimeout: 10 * time.Second, batchBytes: 1 << 30,
}

func (j *job) run(ctx context.Context, task protocol.Task) (protocol.Result, error) {
	switch {
	case task.Plan != nil:
		plan, err := archive.Locate(ctx, j.store, task.Path, task.Plan.Until, time.Now())
		result := resultOf(plan.Backup)
		result.Until = plan.Until
		return result, err
	case task.Purge:
		return protocol.Result{Path: task.Path}, j.step("removing the backup", func() error { return backup.Remove(ctx, j.store, task.Path) })
	case task.Backup == nil && task.Restore == nil:
		return protocol.Result{}, finalf("the task asks for nothing that this release can do")
	}
	volume, err := mysqld.Lock(j.volumeDir)
	if err != nil {
		return protocol.Result{}, err
	}
	defer func() { _ = volume.Unlock() }() // nothing is written to the lock
	j.server.Volume = volume
	if task.Backup != nil {
		return j.backUp(ctx, task.Path, *task.Backup)
	}
	return j.restore(ctx, task.Path, *task.Restore)
}

// step does work under a name, which goes into the progress, the log and the error.
func (j *job) step(name string, work func() error) error {
	j.progress(name)
	slog.Info(name)
	start := time.Now()
	err := work()
	slog.Info("ended "+name, "took", time.Since(start).Round(time.Millisecond), "succeeded", err == nil)
	return errors.Wrap(err, name)
}

func resultOf(stored backup.Backup) protocol.Result {
	return protocol.Result{
		Path: stored.Path, Image: stored.Image, InitCnf: stored.InitCnf, Version: stored.MysqlVersion,
		GTIDs: stored.GTIDs.String(), Size: stored.StoredSize(), Until: stored.Time,
	}
}

func sizeText(bytes int64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}

// sleep waits, unless the context ends first.
func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return errors.WithStack(ctx.Err())
	case <-time.After(duration):
		return nil
	}
}
