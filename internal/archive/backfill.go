package archive

import (
	"context"

	"risso.dev/mysql-operator/internal/gtid"
)

// Mend is a follower's part. A leader that was cloned moments before it was elected has no binlogs of what its
// predecessor left unarchived, so it starts after a gap. Mend fills that from the local binlogs, and then returns.
//
// It uploads only what leads up to a segment that a leader has stored, which no failover can undo. So for
// Progress.Secured it is enough to give what the follower has executed.
func (a *Archiver) Mend(ctx context.Context, leaderLacks gtid.Set, latest func() Progress, failed func(error)) {
	a.termState = termState{}
	var lastFailure string
	for sleep(ctx, roundInterval); ctx.Err() == nil; sleep(ctx, roundInterval) {
		if !a.refreshIsDue() {
			continue
		}
		done, err := a.backfillOnce(ctx, leaderLacks, latest())
		if done {
			return
		}
		if err != nil && ctx.Err() == nil && err.Error() != lastFailure {
			lastFailure = err.Error()
			failed(err)
		}
	}
}

// backfillOnce returns true once there is nothing more that the local binlogs could add.
func (a *Archiver) backfillOnce(ctx context.Context, leaderLacks gtid.Set, p Progress) (done bool, err error) {
	a.enterTerm(p)
	if err := a.refresh(ctx, a.Store, a.history); err != nil {
		return false, err
	}
	if a.backupsErr != nil {
		return false, a.backupsErr
	}
	// A gap has no start until there is a backup, and no end until the leader has stored something after it.
	head := headOf(a.segments)
	if len(a.bases) == 0 || len(a.segments) == 0 || head.To.Count < leaderLacks.Count() {
		return false, nil
	}
	// An earlier leader's segment may reach as far on a branch that a forced leader has abandoned.
	if head.Term < p.Term {
		if _, ours, err := a.local.find(ctx, head.To, p.Purged); !ours {
			return false, err
		}
	}
	// The transaction that follows a segment tells until when that is complete, so it must be here too.
	if p.Secured.Count() <= timelineOf(a.segments).chains[0].start().Count {
		return false, nil
	}
	before := len(a.segments)
	err = a.fillGaps(ctx, p, func() {})
	return err == nil && len(a.segments) == before, err
}
