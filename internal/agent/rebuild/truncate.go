package rebuild

import (
	"context"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/gtid"
)

// TruncateBinlog removes from the end of a former leader's binlog the transactions that nobody acknowledged, as far as
// that is safe. Whatever it leaves is found once mysqld is up, and then the member is rebuilt.
func (r *Rebuilder) TruncateBinlog(ctx context.Context) error {
	deps := r.deps
	if deps.Starts.Waiting() {
		return task.ErrNotYet
	}
	state := deps.Volume.Current()
	var removed gtid.Set
	var savedTo string
	deps.Supervisor.Begin(ctx, "is rewinding its binlog", func(context.Context) (err error) {
		removed, savedTo, err = deps.Server.Volume.Rewind(func(set gtid.Set) bool { return state.InTail(set).IsEmpty() })
		return err
	}, func(err error) {
		switch {
		case err != nil:
			deps.Journal.WarningEvent("RewindRefused", "%s was not rewound: %s", deps.Pod, err)
		case !removed.IsEmpty() && savedTo == "":
			deps.Journal.Event("Rewound", "%s dropped transactions that no client saw succeed, and had no room to save them: %s", deps.Pod, removed)
		case !removed.IsEmpty():
			deps.Journal.Event("Rewound", "%s dropped transactions that no client saw succeed, and saved them in %s: %s", deps.Pod, savedTo, removed)
		}
		if err := deps.Volume.Store(deps.Volume.Current().WithoutTail()); err != nil {
			deps.Starts.Fail(err)
		}
	})
	return nil
}
