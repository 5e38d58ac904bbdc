package agent

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// unrouteDelay is how long kube-proxy may go on sending writers to a pod that the leader Service has left. A pooled
// connection made then would stay on a read-only server.
const unrouteDelay = 2 * time.Second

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
			return next.done, a.withServer(func(ctx context.Context, _ *instance) error { return next.do(ctx) })
		})
	}
	if in.view.Leading != nil {
		a.declare(s, in)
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
	if in.view.Leading != nil {
		if in.state.Replica != nil && s.Timers.Record > hurryLimit {
			return chore{"dropped the replication channel", in.client.DropChannel}
		}
		return a.binlogChore(s, in)
	}
	standing := s.Standing()
	_, succeeded := s.ServingLeader()
	switch {
	case !in.state.SuperReadOnly:
		return chore{"made the server read-only again", in.client.MakeReadOnly}
	// Closed any sooner, they would only come back here, and their logins would slow the election down.
	case !in.steppedDown.IsZero() && (succeeded && !a.cluster.Routed() || time.Since(in.steppedDown) > hurryLimit):
		return chore{"closed the sessions that were meant for the leader", in.closeLeadersSessions}
	// Left on, it hangs the applier. Turning it off blocks logins for a second, so the receiver connects first.
	case in.steppedDown.IsZero() && in.state.Acks > 0 &&
		(in.view.Following != nil && in.view.Following.Connected || !in.view.Backlog().IsEmpty()):
		return chore{"stopped waiting for acknowledgements", func(ctx context.Context) error { return in.client.SetAcks(ctx, 0) }}
	case in.state.Offline && standing.Role == protocol.Follower && standing.Working && time.Since(a.lastRouted) > unrouteDelay:
		return chore{"let readers in", in.client.GoOnline}
	case !in.state.Offline && (standing.Role == protocol.Diverged || standing.Role == protocol.Joining):
		return chore{"shut readers out", in.client.GoOffline}
	default:
		return a.binlogChore(s, in)
	}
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

func (in *instance) closeLeadersSessions(ctx context.Context) error {
	err := in.client.GoOffline(ctx)
	if err == nil {
		in.steppedDown = time.Time{}
	}
	return err
}
