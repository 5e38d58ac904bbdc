package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/protocol"
)

func (a *agent) promote(ctx context.Context, in *instance, action election.Promote) error {
	// Nothing is logged before the promotion, and no earlier acknowledgement counts after it.
	grants, passwords := newGrants(action.Admissions, in.view.Executed)
	if err := in.client.Promote(ctx, action.Acks, passwords); err != nil {
		return halfDone{err}
	}
	in.become(nil, nil, &protocol.Leading{Term: action.Term, Acks: action.Acks, Credentials: grants, Closed: true})
	a.beginLeadership(in)
	return nil
}

func (in *instance) admit(ctx context.Context, admissions []election.Admission) error {
	floor, err := in.client.Logged(ctx)
	if err != nil {
		return err
	}
	grants, passwords := newGrants(admissions, floor)
	return in.regrant(ctx, passwords, grants)
}

func (in *instance) revoke(ctx context.Context, pod string) error {
	return in.regrant(ctx, mysql.Passwords{protocol.Ordinal(pod): ""}, nil)
}

// regrant replaces the grants of the pods that get these passwords.
func (in *instance) regrant(ctx context.Context, passwords mysql.Passwords, grants []protocol.ReplicationCredential) error {
	in.resetBarrier()
	err := in.client.RotateCredentials(ctx, passwords)
	in.changeLeading(func(leading *protocol.Leading) {
		leading.Credentials = slices.Clone(leading.Credentials)
		for i, old := range slices.Backward(leading.Credentials) {
			switch _, replaced := passwords[protocol.Ordinal(old.Voter.Pod)]; {
			case replaced && err == nil:
				leading.Credentials = slices.Delete(leading.Credentials, i, i+1)
			case replaced:
				// It may or may not still work. For no run, it will be revoked or replaced again.
				leading.Credentials[i].Run = ""
			}
		}
		if err == nil {
			leading.Credentials = append(leading.Credentials, grants...)
		}
	})
	if in.view.CredentialError = ""; err != nil && !mysql.Locked(err) {
		in.view.CredentialError = err.Error()
	}
	return err
}

func describe(admissions []election.Admission) string {
	parts := make([]string, len(admissions))
	for i, admission := range admissions {
		if parts[i] = admission.Voter.Pod; admission.Acknowledges {
			parts[i] += " as a voter"
		}
	}
	return strings.Join(parts, ", ")
}

func newGrants(admissions []election.Admission, floor gtid.Set) ([]protocol.ReplicationCredential, mysql.Passwords) {
	var grants []protocol.ReplicationCredential
	passwords := mysql.Passwords{}
	for _, admission := range admissions {
		grant := protocol.ReplicationCredential{
			ID: uuid.NewString(), Voter: admission.Voter, Run: admission.Run, Password: password.New(),
			Acknowledges: admission.Acknowledges, Floor: floor,
		}
		grants = append(grants, grant)
		passwords[protocol.Ordinal(grant.Voter.Pod)] = grant.Password
	}
	return grants, passwords
}

func (a *agent) passBarrier() error {
	in := a.instance
	in.barrier, in.view.Barrier = a.inBackground(in, in.client.Barrier), election.BarrierPending
	return nil
}

// inBackground runs statements that wait for acknowledgements, which only the loop can bring about.
func (a *agent) inBackground(in *instance, statements func(context.Context) error) chan error {
	result, limit := make(chan error, 1), 4*a.inputs.settings.StallTimeout
	go func() {
		ctx, cancel := context.WithTimeout(in.ctx, limit)
		defer cancel()
		result <- statements(ctx)
		a.poke()
	}()
	return result
}

func (in *instance) drain(ctx context.Context) error {
	in.view.Draining = true
	if err := in.setThrottle(ctx, election.Throttle{}); err != nil {
		return err
	}
	if err := in.client.Drain(ctx); err != nil {
		return err
	}
	in.changeLeading(func(leading *protocol.Leading) { leading.Drained = true })
	return nil
}

func (in *instance) resume(ctx context.Context) error {
	in.changeLeading(func(leading *protocol.Leading) { leading.Drained = false })
	if err := in.client.MakeWritable(ctx); err != nil {
		return err
	}
	in.view.Draining = false
	return nil
}

// setAcks ends a hold too, which is a number of acknowledgements as well.
func (in *instance) setAcks(ctx context.Context, acks int) error {
	in.resetBarrier()
	err := in.client.SetAcks(ctx, acks)
	if err == nil {
		in.view.Throttle.Hold = false
	}
	return err
}

func (in *instance) release(ctx context.Context, acks int) error {
	if err := in.client.GoOffline(ctx); err != nil {
		return err
	}
	if err := in.client.ReleaseCommits(ctx, acks, in.view.Leading.Acks); err != nil {
		return halfDone{err}
	}
	in.resetBarrier()
	return nil
}

func (in *instance) setThrottle(ctx context.Context, want election.Throttle) (err error) {
	has := &in.view.Throttle
	if want.Delay != has.Delay {
		if has.Delay == 0 {
			if in.ownDelay, err = in.client.CommitDelay(ctx); err != nil {
				return err
			}
		}
		if err := in.client.SetCommitDelay(ctx, max(want.Delay, in.ownDelay)); err != nil {
			return err
		}
		has.Delay = want.Delay
	}
	switch {
	case want.Hold == has.Hold:
	case want.Hold:
		err = in.client.HoldCommits(ctx)
	default:
		err = in.client.SetAcks(ctx, in.view.Leading.Acks)
	}
	if err == nil {
		has.Hold = want.Hold
	}
	return err
}
