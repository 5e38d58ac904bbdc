package leader

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

var coveringErrant = journal.Duty{
	Name: "covering a follower's errant transactions", Occasional: true,
	Advice: "Fix the cause, or rebuild that follower",
}

// Cover commits an empty transaction under each of a follower's errant GTIDs, in a task. They are errant no longer then.
func (l *Leader) Cover(in *instance.Instance, errant gtid.Set, settings protocol.Settings) error {
	pause := time.Second
	if !in.View.Channel.Dispensable.IsEmpty() {
		pause /= 20 // the whole standby waits
	}
	if !l.term.covering.Due(pause) {
		return task.ErrNotYet
	}
	in.View.Covering = true
	in.ChangeLeading(func(leading *protocol.Leading) { leading.Covered = leading.Covered.Union(errant) })
	l.term.covering.Start(l.term.ctx, instance.CommitTimeout(settings), l.deps.Wake, func(ctx context.Context) (gtid.Set, error) {
		return errant, in.Client.Commits.Cover(ctx, errant)
	})
	return nil
}

func (l *Leader) collectCovering(in *instance.Instance) {
	result, ended := l.term.covering.Collect()
	if !ended {
		return
	}
	in.View.Covering = false
	// The next decision must see these commits, or it would ask for them again.
	in.NoteChange()
	l.deps.Journal.Outcome(l.term.ctx, coveringErrant, result.Err)
	if result.Err != nil {
		return
	}
	if skipped := in.View.Channel.Dispensable; !skipped.IsEmpty() && result.Value.Equal(skipped) {
		l.deps.Journal.Event("StatementSkipped", "%s skipped a transaction of the source that changes no copied data, such as one on an account that was not copied: %s",
			l.deps.Pod, in.View.Channel.ApplierError)
		return
	}
	l.deps.Journal.Event("ErrantCovered", "%s committed empty transactions for those of a follower that changed no data: %s", l.deps.Pod, result.Value)
}
