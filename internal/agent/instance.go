package agent

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// instance is one run of mysqld, with all that is true only of that run.
type instance struct {
	process *mysqld.Process
	client  *mysql.Client
	// ctx ends with the process.
	ctx     context.Context
	started time.Time
	// isClone is true if its data directory began as a clone.
	isClone bool

	// view is what snapshots get. What it points to is shared with them, so it is replaced and never changed.
	view  election.Mysqld
	state mysql.State
	// probing is set while a probe is out.
	probing       chan probeResult
	probed, acted time.Time
	// asOf is when the probe began that the view is from.
	asOf time.Time

	// barrier and provisioning are set while those run in the background.
	barrier      chan error
	provisioning chan error
	// accounts is what this leader last set out to put in place.
	accounts    mysql.Accounts
	provisioned time.Time
	provisions  failures
	// declaring is nil until this leader first looks at the declaration.
	declaring *declaring
	// leadership is set while it leads.
	leadership *leadership
	// ownDelay is the commit delay that my.cnf sets, while the agent has set another.
	ownDelay     time.Duration
	activity     activityWatch
	inventory    background[election.Inventory]
	examination  background[examined]
	certificate  mysqld.Certificate
	keepsBinlogs bool
	freshness    freshness
	tuning       tuning
	strays       strays
	// survey is written in the background.
	survey atomic.Pointer[protocol.UpgradePrecheck]
}

type probeResult struct {
	state     mysql.State
	outsiders []protocol.Session
	began     time.Time
	err       error
}

// probe brings the view of mysqld up to date, if it is older than the pace or an action has outdated it.
func (a *agent) probe(pace time.Duration) {
	in := a.instance
	if in == nil || in.view.Uncertain != "" {
		return
	}
	a.collectBarrier(in)
	patience := time.Duration(0)
	if in.probing == nil && (time.Since(in.probed) >= pace || in.acted.After(in.probed)) {
		in.probing, patience = a.startProbe(in), idlePace
	}
	if in.probing != nil {
		in.collectProbe(patience)
	}
	select {
	case <-in.process.Done():
		slog.Error("mysqld ended by itself", "how", in.process.Exit())
		a.instance = nil
		a.crashes++
	default:
	}
}

func (a *agent) collectBarrier(in *instance) {
	select {
	case err := <-in.barrier:
		// The next decision must see this commit, or it would take the leader for stalled still, and ask for another.
		in.barrier, in.view.Barrier, in.acted = nil, election.BarrierPassed, time.Now()
		if err != nil {
			a.journal.warnOnce("a barrier failed", err)
			in.view.Barrier = election.NoBarrier
		}
	default:
	}
}

// startProbe gives a slow server all the time that it is allowed. A short deadline would close the session, and
// a server that is merely busy might never finish the next login.
func (a *agent) startProbe(in *instance) chan probeResult {
	result, limit := make(chan probeResult, 1), a.inputs.settings.StallTimeout
	leads := in.view.Leading != nil
	go func() {
		ctx, cancel := context.WithTimeout(in.ctx, limit)
		defer cancel()
		probe := probeResult{began: time.Now()}
		probe.state, probe.err = in.client.State(ctx)
		if leads && probe.err == nil {
			probe.outsiders, probe.err = in.client.Outsiders(ctx)
		}
		result <- probe
		if time.Since(probe.began) >= idlePace {
			a.poke()
		}
	}()
	return result
}

func (in *instance) collectProbe(patience time.Duration) {
	in.view.Unresponsive = true
	var result probeResult
	select {
	case result = <-in.probing:
	default:
		select {
		case result = <-in.probing:
		case <-time.After(patience):
			return
		}
	}
	in.probing, in.probed = nil, time.Now()
	if result.err != nil {
		slog.Warn("probing mysqld failed", "error", result.err.Error())
		return
	}
	in.take(result.state)
	in.asOf, in.view.Outsiders = result.began, result.outsiders
}

// take updates the view from a probe.
func (in *instance) take(state mysql.State) {
	var replica mysql.Replica
	if state.Replica != nil {
		replica = *state.Replica
	}
	view := &in.view
	// Restarting the applier clears its error for a moment.
	stillStuck := view.Executed.Equal(state.Executed) && !state.Executed.Contains(replica.Received)
	if replica.ApplierError != "" || !stillStuck {
		view.ApplierError, view.ApplierFault = replica.ApplierError, faultOf(replica.ApplierFault)
		in.noteFailedTable(replica.ApplierFault.NotInnoDB)
	}
	in.state, in.asOf, view.Unresponsive = state, time.Now(), false
	view.Executed, view.Purged, view.Pending = state.Executed, state.Purged, state.Pending
	view.Offline, view.Writable, view.WaitsForAcks = state.Offline, !state.SuperReadOnly, state.Acks > 0
	view.Received, view.Applying = replica.Received, replica.Applying
	view.Receiving, view.Heartbeats, view.ReceiverError = replica.Receiving, replica.Heartbeats, ""
	if view.Following != nil {
		following := *view.Following
		following.Connected = replica.Connected
		view.Following, view.ReceiverError = &following, replica.Refusal
	}
	if view.Leading != nil {
		in.changeLeading(func(leading *protocol.Leading) {
			if leading.Closed = state.Offline; !view.Throttle.Hold {
				leading.Acks = state.Acks
			}
		})
	}
}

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

func (in *instance) changeLeading(change func(*protocol.Leading)) {
	leading := *in.view.Leading
	change(&leading)
	in.view.Leading = &leading
}

// become gives the server a new part, of which exactly one is set.
func (in *instance) become(answer *protocol.Vote, following *protocol.Following, leading *protocol.Leading) {
	in.view.Vote, in.view.Following, in.view.Leading = answer, following, leading
	in.view.Draining, in.provisioning, in.accounts, in.declaring = false, nil, mysql.Accounts{}, nil
	in.resetBarrier()
	in.endLeadership()
}

// resetBarrier disregards a barrier that has passed, or that still may.
func (in *instance) resetBarrier() { in.barrier, in.view.Barrier = nil, election.NoBarrier }
