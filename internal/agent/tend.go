package agent

import (
	"context"

	"risso.dev/mysql-operator/internal/election"
)

// chore is a step of upkeep, with what to log once it is done.
type chore struct {
	done string
	do   func(context.Context) error
}

// tend does the work that no change of leader should wait for, one step a call.
func (a *agent) tend(s election.Snapshot) error {
	in := a.instance
	if in == nil || in.view.Unresponsive {
		return nil
	}
	if next := a.nextChore(s, in); next.do != nil {
		defer a.poke()
		return logged(func() (string, error) {
			return next.done, a.withServer(s, func(ctx context.Context, _ *instance) error { return next.do(ctx) })
		})
	}
	if in.view.Leading != nil {
		a.declare(s, in)
		a.keepOutsidersOut(s, in)
		return a.provision(s, in)
	}
	a.closeStrays(in)
	return nil
}

func (a *agent) nextChore(s election.Snapshot, in *instance) chore {
	if in.certificate != a.inputs.certificate {
		in.certificate = a.inputs.certificate // if it is bad, mysqld keeps the old one, and trying again would not help
		return chore{"reloaded the certificate", in.client.ReloadTLS}
	}
	if in.view.Leading != nil && in.state.Replica != nil && s.Timers.Record > hurryLimit {
		return chore{"dropped the replication channel", in.client.DropChannel}
	}
	return a.binlogChore(s, in)
}

func (a *agent) binlogChore(s election.Snapshot, in *instance) chore {
	keep := a.needsBinlogs()
	if keep == in.keepsBinlogs || s.Timers.Record <= hurryLimit {
		return chore{}
	}
	return chore{"", func(ctx context.Context) error {
		err := in.client.KeepBinlogs(ctx, keep)
		if err == nil {
			in.keepsBinlogs = keep
		}
		return err
	}}
}
