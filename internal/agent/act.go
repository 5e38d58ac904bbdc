package agent

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
)

// leaseRest is the pause after a call on the Lease has failed.
const leaseRest = 500 * time.Millisecond

var errNotYet = errors.New("not yet")

// act carries out one action. It returns errNotYet if that has to wait.
func (a *agent) act(ctx context.Context, s election.Snapshot, action election.Action) error {
	return logged(func() (string, error) { return a.dispatch(ctx, s, action) })
}

// logged runs a step, and logs what that says it did, with the time that it took.
func logged(step func() (what string, err error)) error {
	start := time.Now()
	what, err := step()
	if err == nil && what != "" {
		slog.Info(what, "took", time.Since(start).Round(100*time.Microsecond))
	}
	return err
}

// dispatch returns what to log of the action.
func (a *agent) dispatch(ctx context.Context, s election.Snapshot, action election.Action) (string, error) {
	switch action := action.(type) {
	case election.ReadLease:
		return "", a.readLease(ctx, s)
	case election.UpdateRecord:
		return a.swap(ctx, s, action)
	case election.StoreVolume:
		return "stored the volume's state: " + action.Why, a.store(action.Volume)
	case election.TruncateBinlog:
		return "looking for transactions to rewind", a.rewind(ctx)
	case election.Initialize:
		return "initialising the data folder", a.initialize(ctx)
	case election.Start:
		return "starting mysqld", a.start(ctx)
	case election.Clone:
		return "cloning from " + action.Donor, a.clone(action)
	case election.Kill:
		return a.kill(s, action), nil
	case election.Shutdown:
		return "shutting mysqld down", a.shutdown()
	case election.PassBarrier:
		return "committing a barrier", a.passBarrier()
	case election.Examine:
		return "examining the errant transactions " + clipMessage(action.GTIDs.String()), a.examine(action.GTIDs)
	case election.Cover:
		return "covering the errant transactions " + clipMessage(action.GTIDs.String()), a.cover(action.GTIDs)
	}
	var what string
	err := a.withServer(s, func(ctx context.Context, in *instance) (err error) {
		what, err = a.dispatchSQL(ctx, in, action)
		return err
	})
	return what, err
}

func (a *agent) dispatchSQL(ctx context.Context, in *instance, action election.Action) (string, error) {
	switch action := action.(type) {
	case election.FinishClone:
		return "joined with the cloned data", a.enlist(ctx, in)
	case election.Fence:
		return fmt.Sprintf("fenced for term %d", action.Term), a.fence(ctx, in, action.Term)
	case election.Apply:
		return "started the applier", in.client.StartApplier(ctx)
	case election.Follow:
		return fmt.Sprintf("following %s in term %d", action.Leader, action.Term), a.follow(ctx, in, action)
	case election.Promote:
		return fmt.Sprintf("leading in term %d", action.Term), a.promote(ctx, in, action)
	case election.Admit:
		return "admitted " + describe(action.Admissions), in.admit(ctx, action.Admissions)
	case election.Revoke:
		return "shut out " + action.Pod, in.revoke(ctx, action.Pod)
	case election.SetAcks:
		return fmt.Sprintf("commits wait for %d followers", action.Acks), in.setAcks(ctx, action.Acks)
	case election.Release:
		return "closed the clients and ended their commits, so that a member can be cloned", in.release(ctx, action.Acks)
	case election.SetThrottle:
		return "", in.setThrottle(ctx, action.Throttle)
	case election.ShutOut:
		return "", a.shutOut(ctx, in, action.Session)
	case election.CloseToClients:
		return "closed to clients, because " + action.Why, in.client.GoOffline(ctx)
	case election.OpenToClients:
		return "let clients in", in.open(ctx)
	case election.CloseSessions:
		return "", a.closeSessions(ctx, in, action)
	case election.MakeReadOnly:
		return "made the server read-only again", in.client.MakeReadOnly(ctx)
	case election.SetIdempotent:
		return fmt.Sprintf("the applier passes over missing rows: %t", action.On), in.setIdempotent(ctx, action.On)
	case election.Drain:
		if err := a.closeToProxies(ctx, in); err != nil {
			return "", err
		}
		return "stopped writes to hand over", in.drain(ctx)
	case election.Resume:
		return "is writable again", in.resume(ctx)
	default:
		return "", errors.Errorf("%T is not an action that the agent knows", action)
	}
}

// harmless marks an error after which the server is in a state that the agent knows.
type harmless struct{ error }

func (e harmless) Unwrap() error { return e.error }

// halfDone marks an error after which it is not, even though the server itself refused.
type halfDone struct{ error }

func (e halfDone) Unwrap() error { return e.error }

// withServer runs statements that change the server, and notes if it is not known how they ended.
func (a *agent) withServer(s election.Snapshot, change func(context.Context, *instance) error) error {
	in := a.instance
	ctx, cancel := context.WithTimeout(in.ctx, s.StallTimeout())
	defer cancel()
	start := time.Now()
	err := change(ctx, in)
	in.acted = time.Now()
	if err != nil && !errors.As(err, new(harmless)) && (!mysql.IsServerError(err) || errors.As(err, new(halfDone))) {
		a.writesStopped, in.view.Uncertain = start, err.Error()
		a.poke()
	}
	return err
}

func (a *agent) readLease(ctx context.Context, s election.Snapshot) error {
	lease, err := a.cluster.ReadLease(ctx)
	if a.journal.leaseFailure = err; err != nil {
		a.restEnd = time.Now().Add(leaseRest)
		return err
	}
	a.lease = s.AfterRead(lease.Version, lease.Record)
	return nil
}

func (a *agent) swap(ctx context.Context, s election.Snapshot, swap election.UpdateRecord) (string, error) {
	if s.Lease.BackingOff {
		return "", errNotYet
	}
	record := swap.Record
	if record.Leader == "" && record.Election.Since.IsZero() {
		record.Election.Since = a.troubleSince(s)
	}
	version, err := a.cluster.UpdateRecord(ctx, s.Lease.Version, record)
	if err == nil {
		a.lease = a.lease.AfterUpdate(version, record)
		return fmt.Sprintf("swapped the record to term %d, revision %d: %s", record.Term, record.Revision, swap.Why), nil
	}
	a.lease = a.lease.AfterFailedUpdate()
	if errors.Is(err, kube.ErrConflict) {
		return "another member changed the record before " + swap.Why, nil
	}
	a.restEnd = time.Now().Add(leaseRest)
	return "", err
}

// troubleSince estimates when writes stopped, for the Event about the election that this member is opening.
func (a *agent) troubleSince(s election.Snapshot) time.Time {
	now := time.Now()
	switch {
	case s.Mysqld == nil && a.writesStopped.After(now.Add(-2*s.Settings.StallTimeout)):
		return a.writesStopped
	case s.Mysqld != nil && s.Mysqld.Following != nil && s.Timers.ReplicationSilence > s.Settings.ElectionTimeout/2:
		return now.Add(-s.Timers.ReplicationSilence)
	default:
		return now.Add(-s.Timers.Draining)
	}
}
