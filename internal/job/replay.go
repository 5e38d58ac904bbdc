package job

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/sleep"
)

// replay applies archived binlogs to a restored backup, through mysqld's own replication applier.
//
// It works in batches, so that the volume need not hold the whole archive at once. Each batch is downloaded as one
// relay log and applied, and the server must then hold exactly the expected transactions. Say that the backup has
// A:1-5, and three segments end at A:10, A:20 and A:30. A first batch of two segments must leave A:1-20, and the
// second batch A:1-30.
type replay struct {
	job *job
	in  *instance
	// next is archive.Reader.Next.
	next func(context.Context, io.Writer) (gtid.Set, error)
	// read counts the segments downloaded so far, and segments counts all in the plan.
	read, segments int
	// reached is what the data holds once everything downloaded so far is applied.
	reached    gtid.Set
	incomplete *incompleteTables
}

// run applies every batch, and returns the transactions that the data then holds.
func (r *replay) run(ctx context.Context) (gtid.Set, error) {
	client := r.in.client
	if err := r.in.do(ctx, client.Config.RelaxDurability); err != nil {
		return gtid.Set{}, err
	}
	for more := true; more; {
		if err := r.in.do(ctx, client.Binlogs.PurgeBinlogs, client.Follower.PrepareReplay); err != nil {
			return gtid.Set{}, err
		}
		before, readBefore := r.reached, r.read
		relayLog, ended, err := r.fetchBatch(ctx)
		if err != nil {
			return gtid.Set{}, err
		}
		more = !ended
		if r.reached.Equal(before) {
			continue
		}
		if err := r.incomplete.readRelayLog(relayLog); err != nil {
			return gtid.Set{}, err
		}
		if err := r.in.do(ctx, func(ctx context.Context) error { return client.Follower.Replay(ctx, filepath.Base(relayLog)) }); err != nil {
			return gtid.Set{}, err
		}
		// A skipped row is reported in preference to a stopped applier, because it may be why the applier stopped.
		stopped := r.awaitApplied(ctx, before, readBefore)
		if err := cmp.Or(r.incomplete.requireOthersExact(), stopped); err != nil {
			return gtid.Set{}, err
		}
		if err := r.in.do(ctx, client.Follower.StopApplier); err != nil {
			return gtid.Set{}, err
		}
		if err := r.in.requireExactly(ctx, r.reached); err != nil {
			return gtid.Set{}, err
		}
		slog.Info("replayed a batch", "segments", r.read-readBefore, "transactions", r.reached.Count()-before.Count())
	}
	return r.reached, nil
}

// fetchBatch downloads the next segments into a relay log, and reports whether they were the last. A batch is one
// file, because the applier syncs the disk at the end of each file.
func (r *replay) fetchBatch(ctx context.Context) (relayLog string, ended bool, err error) {
	volume := r.job.server.Volume
	space, err := volume.Space()
	if err != nil {
		return "", false, err
	}
	// Use only a part of the free space: the server's own binlog takes as much again, and the data grows too.
	limit := min(r.job.limits.batchBytes, int64(space.Free/8))
	file, err := volume.OverwriteRelayLog()
	if err != nil {
		return "", false, err
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 256<<10)
	for log := (&binlog.RelayWriter{To: buffered}); log.Size() <= limit; r.read++ {
		r.job.progress(fmt.Sprintf("downloading binlogs: segment %d of %d", min(r.read+1, r.segments), r.segments))
		log.NextFile()
		reached, err := r.next(ctx, log)
		if err == io.EOF { //nolint:errorlint // Only a bare io.EOF is the archive's end. A wrapped one is a broken connection.
			ended = true
			break
		}
		if err != nil {
			return "", false, err
		}
		r.reached = reached
	}
	if err := buffered.Flush(); err != nil {
		return "", false, errors.Wrap(err, "writing the relay log")
	}
	return file.Name(), ended, errors.Wrap(file.Close(), "writing the relay log")
}

// awaitApplied returns nil once the batch is applied, and an error once it is certain that it never will be. before
// and readBefore are the values of reached and read at the start of the batch.
func (r *replay) awaitApplied(ctx context.Context, before gtid.Set, readBefore int) error {
	const interval, fullBytes = 50 * time.Millisecond, 8 << 20
	for busy, lastMissing := time.Now(), int64(0); ; {
		idle, err := queryServer(ctx, r.in, r.in.client.Follower.ApplierIdle)
		if err != nil {
			return err
		}
		state, err := queryServer(ctx, r.in, r.in.client.Status.State)
		if err != nil {
			return err
		}
		missing := r.reached.Minus(state.Executed)
		if missing.IsEmpty() {
			return nil
		}
		// On a full disk mysqld may wait for ever, or fail with an error that would look final although a larger
		// volume would help.
		if space, err := r.job.server.Volume.Space(); err == nil && space.Free < fullBytes {
			return errors.New("the volume is full, so raise its size")
		}
		switch now := time.Now(); {
		case state.Replica == nil || !state.Replica.Applying:
			return stoppedApplier(state.Replica, missing)
		case !idle || missing.Count() != lastMissing:
			busy, lastMissing = now, missing.Count()
		case now.Sub(busy) > r.job.limits.applierIdleTimeout:
			return finalf("the applier has read all of the archive's binlogs, and has not applied [%.300s]. %s", missing, restoreEarlierAdvice)
		}
		// The applier does not say where it is, so this is an estimate.
		share := 1 - float64(missing.Count())/float64(max(r.reached.Count()-before.Count(), 1))
		segment := min(readBefore+1+int(share*float64(r.read-readBefore)), r.read)
		r.job.progress(fmt.Sprintf("replaying binlogs: segment %d of %d", segment, r.segments))
		if err := sleep.For(ctx, interval); err != nil {
			return err
		}
	}
}

const restoreEarlierAdvice = "Restore to an earlier time, or from a later backup"

func stoppedApplier(replica *mysql.Replica, missing gtid.Set) error {
	if replica == nil || replica.ApplierError == "" {
		return finalf("the applier has stopped with no error, and has not applied [%.300s]. %s", missing, restoreEarlierAdvice)
	}
	return finalf("a transaction of the archive cannot be applied (%s). %s", replica.ApplierError, restoreEarlierAdvice)
}
