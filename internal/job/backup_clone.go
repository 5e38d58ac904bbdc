package job

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// cloneCnf starts a clone at its full speed. By default it begins with one thread, and may grow to load the donor with 16.
const cloneCnf = `
[mysqld]
loose_clone_autotune_concurrency = OFF
loose_clone_max_concurrency = 4
`

// clone makes the data directory a copy of the first donor that works, and returns a time after all that it holds.
func (j *job) clone(ctx context.Context, task protocol.BackupTask) (copied time.Time, err error) {
	const roundBackoff = 2 * time.Second
	if len(task.Donors) == 0 {
		return time.Time{}, finalf("the task names no member to clone")
	}
	if err := j.step("making a server to clone with", func() error { return j.server.Initialize(ctx, task.InitCnf) }); err != nil {
		return time.Time{}, err
	}
	r := &recipient{job: j, myCnf: task.MyCnf + smallCnf + cloneCnf, serverUUID: uuid.NewString()}
	defer r.kill()
	var giveUp time.Time
	for {
		var failures []string
		for _, host := range task.Donors {
			if err := r.prepare(ctx); err != nil {
				return time.Time{}, err
			}
			err := j.step("cloning "+host, func() error { return r.cloneFrom(ctx, host) })
			if err == nil {
				copied = time.Now()
				r.kill() // its own data is of no use
				return copied, j.server.Volume.AdoptCopy()
			}
			if ctx.Err() != nil || errors.As(err, new(finalError)) {
				return time.Time{}, err
			}
			slog.Warn("a clone failed", "error", err.Error())
			if failures = append(failures, err.Error()); giveUp.IsZero() {
				giveUp = time.Now().Add(j.limits.donorRetryTimeout)
			}
		}
		if time.Now().After(giveUp) || sleep(ctx, roundBackoff) != nil {
			return time.Time{}, errors.Errorf("no member could be cloned: %s", strings.Join(failures, "; "))
		}
	}
}

func (j *job) donor(host string) mysql.Donor {
	return mysql.Donor{Host: host, Port: j.donorPort, Password: j.clonePassword, AuthorityFile: j.server.AuthorityFile()}
}

// leaderState is what the leader held before a clone began. It is zero if the leader did not answer.
type leaderState struct {
	serverUUID string
	executed   gtid.Set
}

func (j *job) readLeaderState(ctx context.Context, leader string) leaderState {
	ctx, cancel := context.WithTimeout(ctx, j.limits.leaderTimeout)
	defer cancel()
	var state leaderState
	err := j.writeCertificate() // That also stores the cluster's CA, by which the leader is verified.
	if err == nil {
		state.serverUUID, err = j.donor(leader).ServerUUID(ctx)
	}
	if err == nil {
		state.executed, err = j.donor(leader).Executed(ctx)
	}
	if err != nil {
		slog.Warn("the leader cannot be asked what it holds", "error", err.Error())
		return leaderState{}
	}
	return state
}

// coveredSince reports whether a copy may hold a follower's errant transaction that the leader has covered only since.
// The leader's binlog may then have it later than the copy's last one, and the archive would not lead on from the copy.
func (before leaderState) coveredSince(copied gtid.Set) bool {
	return before.serverUUID != "" && !copied.Minus(before.executed).WithoutServer(before.serverUUID).IsEmpty()
}

// leaderLacks reports whether a copy holds transactions that the leader does not, or did not when it was made,
// as one of a follower that has diverged does. No archive would lead on from it.
// If no leader answers, a backup is better than none.
func (j *job) leaderLacks(ctx context.Context, leader string, before leaderState, copied gtid.Set) (lacks bool) {
	ctx, cancel := context.WithTimeout(ctx, j.limits.leaderTimeout)
	defer cancel()
	for {
		// A new leader may still be applying them.
		executed, err := j.donor(leader).Executed(ctx)
		if err != nil {
			slog.Warn("the copy cannot be compared with the leader", "error", err.Error())
		} else if lacks = !executed.Contains(copied); !lacks {
			return before.coveredSince(copied)
		}
		if sleep(ctx, time.Second) != nil {
			return lacks
		}
	}
}

// recipient is the blank server that makes the copy.
type recipient struct {
	job               *job
	myCnf, serverUUID string
	// running is nil while there is no server that is fit for a clone.
	running *instance
}

func (r *recipient) prepare(ctx context.Context) error {
	if err := r.job.server.Volume.RemoveCopy(); err != nil || r.running != nil {
		return err
	}
	return r.job.step("starting the server to clone with", func() (err error) {
		r.running, err = r.job.start(ctx, r.myCnf, r.serverUUID)
		return err
	})
}

func (r *recipient) kill() {
	if r.running != nil {
		r.running.kill()
		r.running = nil
	}
}

func (r *recipient) cloneFrom(ctx context.Context, host string) error {
	j, in := r.job, r.running
	watched, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	go func() { abandon(watchClone(watched, in.client, j.limits.donorIdleTimeout)) }()
	err := in.client.CloneTo(watched, j.donor(host), j.server.Volume.CopyDir())
	switch {
	case err == nil:
		return nil
	case mysql.OutOfSpace(err):
		return finalError{errors.Wrap(err, "a disk is full. If it is the scratch volume, make that larger")}
	case mysql.IsServerError(err):
		return err
	case watched.Err() != nil:
		err = context.Cause(watched)
	default:
		err = in.explain(err)
	}
	r.kill() // the statement may still run
	return err
}

// watchClone returns once the donor has been silent for too long. mysqld itself would wait for one that has vanished
// for five minutes or more.
func watchClone(ctx context.Context, client *mysql.Client, timeout time.Duration) error {
	var last mysql.CloneProgress
	for moved := time.Now(); time.Since(moved) < timeout; {
		if err := sleep(ctx, timeout/20); err != nil {
			return err
		}
		bounded, cancel := context.WithTimeout(ctx, timeout)
		progress, err := client.CloneProgress(bounded)
		cancel()
		if err == nil && (progress != last || progress.Syncing) {
			last, moved = progress, time.Now()
		}
	}
	return errors.Errorf("it has sent nothing for %s", timeout)
}
