package agent

import (
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/leader"
	"risso.dev/mysql-operator/internal/agent/standby"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// idleInterval is how often mysqld is probed, and hurriedInterval how often while writes wait for what the probe will show.
	idleInterval    = 250 * time.Millisecond
	hurriedInterval = 4 * time.Millisecond
	// hurryTimeout ends the hurry when something takes long anyway.
	hurryTimeout = time.Second
	// turnMargin is what one turn may take beyond the deadline of its SQL, as for writes to a slow disk.
	turnMargin = time.Minute
)

// loop observes, decides, acts and reports, until the member may exit.
func (a *agent) loop(ctx context.Context) {
	previous, then := election.Snapshot{}, time.Now()
	for {
		a.probes.expectTurnWithin(max(previous.StallTimeout(), a.inputs.Current().Settings.StallTimeout) + turnMargin)
		s := a.observe(ctx, a.probeInterval(previous))
		now := time.Now()
		s.Timers = election.Advance(previous, s, now.Sub(then))
		previous, then = s, now
		a.share(s, now)
		a.startTasks(ctx, s)

		var wait election.Wait
		var err error
		switch action := election.Next(s).(type) {
		case election.Exit:
			return
		case election.Wait:
			wait, err = action, a.reconcileServer(s)
			a.journal.Outcome(ctx, reconcilingServer, err)
		default:
			err = a.act(ctx, s, action)
			if err == nil {
				continue
			}
		}
		if err != nil && !errors.Is(err, task.ErrNotYet) {
			wait.Message = err.Error()
		}
		a.report(s, wait)
		a.sleep(a.probeInterval(s), err != nil)
	}
}

// share passes the snapshot on to the other goroutines, the peers, the proxies and the leader Service.
//
// It comes before the action, so that the others hear of a change before the server acts on it. For example, when a
// leader sees a record that names another, the proxies are told to send it no writes before it closes any session.
func (a *agent) share(s election.Snapshot, taken time.Time) {
	a.latest.Set(leader.Turn{
		Snapshot: s, Taken: taken, Instance: a.supervisor.Instance(), Pods: a.pods, RootPassword: a.inputs.Current().Accounts.RootPassword,
	})
	a.reporter.NoteReplication(s)
	status := s.Status()
	if in := a.supervisor.Instance(); in != nil {
		status.Readers = in.Readers()
	}
	a.leader.NoteReaders(s, status.Readers)
	a.hub.Publish(status)
	if s.WantsLeaderService() {
		a.cluster.Route(s.Lease.Record.History, s.Lease.Record.Term)
	} else {
		a.cluster.Unroute()
	}
	a.publishRoute(s)
}

// startTasks starts and cancels the tasks that depend on the snapshot, and not on the action.
func (a *agent) startTasks(ctx context.Context, s election.Snapshot) {
	credentials := a.inputs.Current().Storage
	a.archiver.Update(ctx, s, credentials)
	a.gapFiller.Update(ctx, s, credentials)
	a.source.Update(ctx, s, a.supervisor.Instance(), a.sourceOf(s), a.inputs.Current().ManagedUsers)
	if in := a.supervisor.Instance(); in != nil {
		in.StartTasks(s)
	}
}

// sourceOf returns what the member's relay is to follow, if it has one. It is nil if that is not known.
func (a *agent) sourceOf(s election.Snapshot) *protocol.Source {
	inputs := a.inputs.Current()
	if s.Pool == "" || s.Volume.Record == nil {
		return inputs.Source
	}
	// During an election the replica stays with the last leader, so that its lag goes on counting.
	address, _ := a.pods.AddressOf(s.Volume.Record.LastLeader) // without one there is no source
	return standby.LeaderAsSource(address, inputs.Accounts.ClonePassword, inputs.Certificate.Authorities)
}

// sleep waits for a wake-up, or until the next probe is due. After a failure it first pauses whatever happens, so that
// a step that keeps failing cannot spin.
func (a *agent) sleep(interval time.Duration, failed bool) {
	const failurePause = 20 * time.Millisecond
	if failed {
		time.Sleep(failurePause)
	}
	if in := a.supervisor.Instance(); in != nil {
		interval = in.UntilProbe(interval)
	}
	select {
	case <-a.wake:
	case <-time.After(interval):
	}
}

// probeInterval returns how old the view of mysqld may get. The loop does not simply probe on each wake-up: under writes,
// each probe changes this member's status, which wakes its peers, whose probes would wake it again.
func (a *agent) probeInterval(s election.Snapshot) time.Duration {
	if in := a.supervisor.Instance(); in != nil && writesAwaitProbe(s, in.SinceChange()) {
		return hurriedInterval
	}
	return idleInterval
}

// writesAwaitProbe reports whether a change of leader is waiting for this member's mysqld to get further. sinceChange is
// the time since the agent last changed that server.
func writesAwaitProbe(s election.Snapshot, sinceChange time.Duration) bool {
	server := s.Mysqld
	leader, led := s.ServingLeader()
	switch {
	case server == nil:
		return false
	case s.Pool != "":
		return false
	case s.Timers.Switching > 0 && server.Source.State != nil && server.Source.State.ReadOnly && server.Source.Quiet < hurryTimeout && s.Timers.Switching < time.Minute: // a cut-over
		return true
	case led && leader.Server.Leading.Drained: // a handover waits for a follower to catch up
		return true
	case sinceChange > hurryTimeout:
		return false
	case server.Vote != nil && !server.Backlog().IsEmpty(): // a candidate must apply its relay log first
		return true
	default: // a new leader opens once its followers have connected
		return server.Following != nil && (!server.Following.Connected || led && leader.Server.Leading.Closed)
	}
}
