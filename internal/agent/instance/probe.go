package instance

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// probeWait is how long the loop waits for a probe that it has just started. Then it goes on, with a view that says
// Unresponsive, and the probe wakes it on ending.
const probeWait = 250 * time.Millisecond

var probing = journal.Duty{
	Name:   "probing mysqld",
	Advice: "Read mysqld's lines in the pod's log",
}

type probeResult struct {
	state     mysql.State
	outsiders []protocol.Session
	claims    []protocol.Claim
	began     time.Time
}

// Probe brings the view up to date, if it is older than interval or the agent has changed the server since.
//
// A probe gets all of timeout, although the loop does not wait that long. A short deadline would close the session, and
// a server that is merely busy might never finish the next login.
func (in *Instance) Probe(interval, timeout time.Duration) {
	in.collectBarrier()
	wait := time.Duration(0)
	if in.probe.Due(interval) || !in.probe.Running() && in.changed.After(in.probe.Collected()) {
		in.startProbe(timeout)
		wait = probeWait
	}
	if in.probe.Running() {
		in.collectProbe(wait)
	}
}

// NoteChange makes the next turn of the loop probe before it decides.
func (in *Instance) NoteChange() { in.changed = time.Now() }

// SinceChange returns the time since the agent last changed the server.
func (in *Instance) SinceChange() time.Duration { return time.Since(in.changed) }

// ViewAge returns the time since the probe began that the view is from.
func (in *Instance) ViewAge() time.Duration { return time.Since(in.asOf) }

// UntilProbe returns how long the loop may sleep before it calls Probe with this interval.
func (in *Instance) UntilProbe(interval time.Duration) time.Duration {
	if in.probe.Running() {
		return interval
	}
	return interval - time.Since(in.probe.Collected())
}

func (in *Instance) startProbe(timeout time.Duration) {
	leads, start := in.View.Leading != nil, time.Now()
	mayCede := leads && in.View.Leading.ReadOnly && !in.View.Sign.Ceded
	// A quick probe is collected in the turn that started it, and a wake-up would only cost another turn.
	wakeIfSlow := func() {
		if time.Since(start) >= probeWait {
			in.wake()
		}
	}
	in.probe.Start(in.ctx, timeout, wakeIfSlow, func(ctx context.Context) (probe probeResult, err error) {
		probe.began = time.Now()
		probe.state, err = in.Client.Status.State(ctx)
		if leads && err == nil {
			probe.outsiders, err = in.Client.OutsideReplicas.Outsiders(ctx)
		}
		if mayCede && err == nil {
			probe.claims, err = in.Client.Leader.Claims(ctx)
		}
		return probe, err
	})
}

func (in *Instance) collectProbe(wait time.Duration) {
	in.View.Unresponsive = true // until a probe succeeds
	result, ended := in.probe.Await(wait)
	if !ended {
		return
	}
	in.journal.Outcome(in.ctx, probing, result.Err)
	if result.Err != nil {
		return
	}
	in.updateView(result.Value.state)
	in.asOf, in.View.OutsideReplicas, in.View.Claims = result.Value.began, result.Value.outsiders, result.Value.claims
}

// Refresh updates the view at once, for a step that must see the result of its own statements.
func (in *Instance) Refresh(ctx context.Context) error {
	state, err := in.Client.Status.State(ctx)
	if err != nil {
		return err
	}
	in.updateView(state)
	return nil
}

func (in *Instance) updateView(state mysql.State) {
	var replica mysql.Replica
	if state.Replica != nil {
		replica = *state.Replica
	}
	view := &in.View
	// Restarting the applier clears its error for a moment. So the view keeps the error until the applier has got further.
	stillStuck := view.Executed.Equal(state.Executed) && !state.Executed.Contains(replica.Received)
	if replica.ApplierError != "" || !stillStuck {
		view.ApplierError, view.ApplierFault = replica.ApplierError, faultOf(replica.ApplierFault)
		in.noteFailedTable(replica.ApplierFault.NotInnoDB)
	}
	in.updateChannel(state)
	view.RelayLogDamaged = replica.ApplierFault.Unreadable
	in.state, in.asOf, view.Unresponsive = state, time.Now(), false
	view.Executed, view.Purged, view.Pending = state.Executed, state.Purged, state.Pending
	view.Offline, view.Writable, view.WaitsForAcks = state.Offline, !state.SuperReadOnly, state.Acks > 0
	view.Received, view.Applying = replica.Received, replica.Applying
	view.Receiving, view.Heartbeats, view.ReceiverError = replica.Receiving, replica.Heartbeats, ""
	if view.Following != nil {
		following := *view.Following
		following.Connected = replica.Connected
		view.Following, view.ReceiverError = &following, replica.SourceError
	}
	if view.Leading != nil {
		in.ChangeLeading(func(leading *protocol.Leading) {
			leading.Closed = state.Offline
			// While commits are held, the server waits for more acknowledgements than it can get. That is not the leader's number.
			if !view.Throttle.Hold {
				leading.Acks = state.Acks
			}
		})
	}
}

// updateChannel leaves alone what the agent itself knows of a standby's channel: whether it exists, and is being changed.
func (in *Instance) updateChannel(state mysql.State) {
	var upstream mysql.Replica
	if state.Upstream != nil {
		upstream = *state.Upstream
	}
	channel := &in.View.Channel
	if stillStuck := in.View.Executed.Equal(state.Executed) && !state.Executed.Contains(upstream.Received); upstream.ApplierError != "" || !stillStuck {
		channel.ApplierError = upstream.ApplierError
	}
	channel.Receiving, channel.Applying, channel.Received = upstream.Receiving, upstream.Applying, upstream.Received
}

// faultOf sorts an applier's error by the mildest remediation that can get past it.
func faultOf(fault mysql.ApplierFault) election.ApplierFault {
	switch {
	case fault.RowMismatch && fault.NotInnoDB != protocol.Table{}:
		return election.EmptiedTable
	case fault.Transient || fault.NotInnoDB != protocol.Table{}:
		return election.Transient
	default:
		return election.DataDiffers
	}
}
