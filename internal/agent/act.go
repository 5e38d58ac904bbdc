package agent

import (
	"context"
	"fmt"
	"reflect"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/disk"
	"risso.dev/mysql-operator/internal/agent/follower"
	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/leader"
	"risso.dev/mysql-operator/internal/agent/ownaccounts"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// act carries out one action, and logs it. It returns task.ErrNotYet if the action has to wait.
func (a *agent) act(ctx context.Context, s election.Snapshot, action election.Action) error {
	err := journal.Step(func() (string, error) { return a.dispatch(ctx, s, action) })
	if !errors.Is(err, task.ErrNotYet) {
		a.journal.Outcome(ctx, acting(action), err)
	}
	return err
}

// acting makes each kind of action a duty of its own, so that one that succeeds does not hide another that fails.
func acting(action election.Action) journal.Duty {
	return journal.Duty{
		Name: "the step " + reflect.TypeOf(action).Name(), Occasional: true,
		Advice: "The agent tries again while the step is needed. Fix the cause, or delete the pod",
	}
}

// dispatch hands the action to its part, and returns what to log if it succeeds.
func (a *agent) dispatch(ctx context.Context, s election.Snapshot, action election.Action) (string, error) {
	inputs, in := a.inputs.Current(), a.supervisor.Instance()
	switch action := action.(type) {
	case election.ReadLease:
		return "", a.lease.Read(ctx, s)
	case election.UpdateRecord:
		return a.lease.Update(ctx, s, action, a.supervisor.WritesStopped())
	case election.StoreVolume:
		return "stored the volume's state: " + action.Why, a.volume.Store(action.Volume)
	case election.TruncateBinlog:
		return "looking for transactions to rewind", a.rebuilder.TruncateBinlog(ctx)
	case election.Initialize:
		return "initialising the data folder", a.rebuilder.Initialize(ctx, inputs.MyCnf, inputs.InitCnf)
	case election.Start:
		return "starting mysqld", a.supervisor.Start(ctx, inputs.MyCnf, inputs.Certificate)
	case election.Clone:
		return "cloning from " + action.Donor, a.rebuilder.Clone(action, a.pods, inputs.Accounts.ClonePassword)
	case election.Kill:
		return a.supervisor.Kill(s, action), nil
	case election.Shutdown:
		if err := a.parkReaders(s, in); err != nil {
			return "", err
		}
		return "shutting mysqld down", a.supervisor.Shutdown()
	case election.PassBarrier:
		in.StartBarrier(s.Settings)
		return "committing a barrier", nil
	case election.MarkBarrier:
		in.View.Barrier, in.View.Mark = election.BarrierMarked, action.GTIDs
		return "", nil
	case election.Pull:
		return "", a.source.Pull(ctx, in)
	case election.StopPulling:
		a.source.StopPulling(in)
		return "dropping what it has received of the source", nil
	case election.FollowRelay:
		return a.supervisor.Change(s.StallTimeout(), func(bounded context.Context, in *instance.Instance) (string, error) {
			return fmt.Sprintf("following the leader with a delay of %s", action.Delay), a.source.FollowRelay(bounded, ctx, in, action)
		})
	case election.Examine:
		in.Examine(a.server.Volume, action.GTIDs)
		return "examining the errant transactions " + journal.Clip(action.GTIDs.String()), nil
	case election.Cover:
		return "covering the errant transactions " + journal.Clip(action.GTIDs.String()), a.leader.Cover(in, action.GTIDs, s.Settings)
	case election.CloseToClients:
		// A member that leaves the voters is in no hurry. Every other cause is a matter of safety.
		if s.RoleStatus().Role == protocol.Joining {
			if err := a.parkReaders(s, in); err != nil {
				return "", err
			}
		}
	case election.Resume:
		a.probes.gateways.Withdraw()
	case election.Drain:
		if err := a.closeToProxies(ctx, s, in); err != nil {
			return "", err
		}
	}
	return a.supervisor.Change(s.StallTimeout(), func(ctx context.Context, in *instance.Instance) (string, error) {
		return a.dispatchSQL(ctx, s, in, action)
	})
}

// dispatchSQL is dispatch for the actions whose statements the loop waits for.
func (a *agent) dispatchSQL(ctx context.Context, s election.Snapshot, in *instance.Instance, action election.Action) (string, error) {
	switch action := action.(type) {
	case election.FinishClone:
		return "joined with the cloned data", a.rebuilder.FinishClone(ctx, in)
	case election.Fence:
		return fmt.Sprintf("fenced for term %d", action.Term), a.follower.Fence(ctx, in, action.Term)
	case election.Apply:
		return "started the applier", in.Client.Follower.StartApplier(ctx)
	case election.Follow:
		return fmt.Sprintf("following %s in term %d", action.Leader, action.Term), a.follower.Follow(ctx, in, action, a.pods)
	case election.Promote:
		return fmt.Sprintf("leading in term %d", action.Term), a.leader.Promote(ctx, in, action, s.Volume.Unlogged)
	case election.Admit:
		return "admitted " + leader.Describe(action.Admissions), leader.Admit(ctx, in, action.Admissions)
	case election.Revoke:
		return "shut out " + action.Pod, leader.Revoke(ctx, in, action.Pod)
	case election.SetAcks:
		return fmt.Sprintf("commits wait for %d followers", action.Acks), in.SetAcks(ctx, action.Acks)
	case election.Release:
		return "closed the clients and ended their commits, so that a member can be cloned", leader.ReleaseCommits(ctx, in, action.Acks)
	case election.SetThrottle:
		return "", in.SetThrottle(ctx, action.Throttle)
	case election.ShutOut:
		return "", a.leader.ShutOut(ctx, in, action.Session)
	case election.CloseToClients:
		return "closed to clients, because " + action.Why, in.Client.Leader.Close(ctx)
	case election.OpenToClients:
		return "let clients in", in.OpenToClients(ctx)
	case election.CloseSessions:
		return "", in.CloseSessions(ctx, a.self.pod, action)
	case election.MakeReadOnly:
		return "made the server read-only again", in.Client.Leader.MakeReadOnly(ctx)
	case election.SetIdempotent:
		return fmt.Sprintf("the applier passes over missing rows: %t", action.On), follower.SetIdempotent(ctx, in, action.On)
	case election.ShowSign:
		return "", leader.ShowSign(ctx, in, action.Sign)
	case election.Drain:
		return "stopped writes to hand over", leader.Drain(ctx, in, a.source.Drain)
	case election.Resume:
		return "has called the handover off", leader.Resume(ctx, in)
	default:
		return "", errors.Errorf("%T is not an action that the agent knows", action)
	}
}

var reconcilingServer = journal.Duty{
	Name:   "keeping mysqld's own settings and accounts current",
	Advice: "Fix the cause, or delete the pod",
}

// reconcileServer does the work that no change of leader should wait for. It runs only when the election rules have
// nothing to do, and takes one step a turn, so that those rules get their say between any two steps.
func (a *agent) reconcileServer(s election.Snapshot) error {
	inputs, in := a.inputs.Current(), a.supervisor.Instance()
	if in == nil || in.View.Unresponsive {
		return nil
	}
	wanted := instance.Wanted{Certificate: inputs.Certificate, KeepBinlogs: a.archiver.NeedsBinlogs(a.disk.Level() != disk.Roomy)}
	if step := in.NextStep(wanted, s.Timers.SinceLeaderChange); step != instance.NoStep {
		defer a.wake.Wake()
		return journal.Step(func() (string, error) {
			return a.supervisor.Change(s.StallTimeout(), func(ctx context.Context, in *instance.Instance) (string, error) {
				return in.TakeStep(ctx, step, wanted)
			})
		})
	}
	a.ownAccounts.Update(s, in, ownaccounts.Wanted{Accounts: inputs.Accounts, Declaration: inputs.Declared, Revision: inputs.Declaration})
	if in.View.Leading != nil && !in.View.Leading.ReadOnly {
		a.leader.MoveReaders(in, a.reporter.ReachedByReaders(), a.probes.gateways.Hosts())
		a.leader.KeepEvents(s, in, a.config.Pinned())
		return a.leader.ReconcileAccounts(s, in, inputs.Accounts, inputs.Declaration, inputs.Declared.Users)
	}
	if in.View.Leading != nil {
		a.leader.MoveReaders(in, a.reporter.ReachedByReaders(), a.probes.gateways.Hosts())
	} else {
		in.CloseMisroutedWriters(s.Settings)
	}
	return nil
}
