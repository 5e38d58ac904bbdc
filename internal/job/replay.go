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
)

// replay applies the archive in batches, each as one relay log, so that the volume need not hold it all.
type replay struct {
	job *job
	in  *instance
	// next is an archive.Reader's.
	next           func(context.Context, io.Writer) (gtid.Set, error)
	read, segments int
	// reached is what the data holds once all that was read is applied.
	reached    gtid.Set
	incomplete *incompleteTables
}

// run returns what the data then holds.
func (r *replay) run(ctx context.Context) (gtid.Set, error) {
	client := r.in.client
	if err := r.in.do(ctx, client.RelaxDurability); err != nil {
		return gtid.Set{}, err
	}
	for more := true; more; {
		if err := r.in.do(ctx, client.PurgeBinlogs, client.PrepareReplay); err != nil {
			return gtid.Set{}, err
		}
		before, readBefore := r.reached, r.read
		relayLog, ended, err := r.fetchBatch(ctx)
		if err != nil {
			return gtid.Set{}, err
		}
		if more = !ended; r.reached.Equal(before) {
			continue
		}
		if err := r.incomplete.readRelayLog(relayLog); err != nil {
			return gtid.Set{}, err
		}
		if err := r.in.do(ctx, func(ctx context.Context) error { return client.Replay(ctx, filepath.Base(relayLog)) }); err != nil {
			return gtid.Set{}, err
		}
		// A row that did not fit comes first, because it may be why the applier stopped later.
		stopped := r.awaitApplied(ctx, before, readBefore)
		if err := cmp.Or(r.incomplete.requireOthersExact(), stopped); err != nil {
			return gtid.Set{}, err
		}
		if err := r.in.do(ctx, client.StopApplier); err != nil {
			return gtid.Set{}, err
		}
		if err := r.in.requireExactly(ctx, r.reached); err != nil {
			return gtid.Set{}, err
		}
		slog.Info("replayed a batch", "segments", r.read-readBefore, "transactions", r.reached.Count()-before.Count())
	}
	return r.reached, nil
}

// fetchBatch writes the next batch. It is one file, because the applier syncs the disk at the end of each.
func (r *replay) fetchBatch(ctx context.Context) (relayLog string, ended bool, err error) {
	volume := r.job.server.Volume
	space, err := volume.Space()
	if err != nil {
		return "", false, err
	}
	// The server's own binlog takes as much again, and the data grows.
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
		// Only the bare one is the archive's end. One that is wrapped is some connection's.
		if ended = err == io.EOF; ended { //nolint:errorlint // as said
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

// awaitApplied returns once the batch is applied, or surely never will be.
func (r *replay) awaitApplied(ctx context.Context, before gtid.Set, readBefore int) error {
	const interval, fullBytes = 50 * time.Millisecond, 8 << 20
	for busy, lastMissing := time.Now(), int64(0); ; {
		idle, err := queryServer(ctx, r.in, r.in.client.ApplierIdle)
		if err != nil {
			return err
		}
		state, err := queryServer(ctx, r.in, r.in.client.State)
		if err != nil {
			return err
		}
		missing := r.reached.Minus(state.Executed)
		if missing.IsEmpty() {
			return nil
		}
		// On a full disk mysqld may wait for ever, or fail in a way that a larger volume would cure.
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
		if err := sleep(ctx, interval); err != nil {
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
