package agent

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// fence makes the server's answer true before it gives it.
func (a *agent) fence(ctx context.Context, in *instance, term uint64) error {
	if in.state.Replica != nil {
		if err := in.process.StopReceiver(ctx, in.client); err != nil {
			return err
		}
	}
	if err := a.server.Volume.SyncRelayLog(); err != nil {
		return harmless{err}
	}
	state, err := in.client.State(ctx)
	if err != nil {
		return err
	}
	in.take(state)
	in.become(&protocol.Vote{Term: term, Held: in.view.Held(), Backlog: in.view.Backlog().Count()}, nil, nil)
	return nil
}

func (a *agent) follow(ctx context.Context, in *instance, action election.Follow) error {
	host, err := a.addressOf(action.Leader)
	if err != nil {
		return harmless{err}
	}
	source := mysql.Source{
		Host: host, Port: protocol.AdminPort, AuthorityFile: a.server.AuthorityFile(),
		Ordinal: protocol.Ordinal(a.pod), Password: action.Credential.Password, Acknowledge: action.Credential.Acknowledges,
	}
	if in.view.Following != nil && in.state.Replica != nil {
		err = in.process.StopReceiver(ctx, in.client) // a new grant from the same leader
	} else {
		err = a.repoint(ctx, in, source)
	}
	if err != nil && !mysql.ChannelDamaged(err) {
		return err
	}
	// From here on it may receive, so it no longer stands by its answer.
	in.become(nil, &protocol.Following{Term: action.Term, CredentialID: action.Credential.ID}, nil)
	if err == nil {
		err = in.client.StartReceiver(ctx, source)
	}
	if mysql.ChannelDamaged(err) {
		err = a.renewChannel(ctx, in, source)
	}
	if err != nil || in.view.Applying {
		return err
	}
	return in.client.StartApplier(ctx)
}

// renewChannel spares a clone. The leader sends again whatever the unreadable relay log held.
func (a *agent) renewChannel(ctx context.Context, in *instance, source mysql.Source) error {
	if err := a.doubtRelayLog(); err != nil {
		return harmless{err}
	}
	return logged(func() (string, error) {
		return "replaced a replication channel that mysqld could not open", in.client.RenewChannel(ctx, source)
	})
}

// repoint changes the source without losing relay log. MySQL purges that unless the applier runs, and the applier
// can fail at any moment, so the volume says that it may be lost until it is seen to be there.
func (a *agent) repoint(ctx context.Context, in *instance, source mysql.Source) error {
	if in.view.Backlog().IsEmpty() {
		return in.client.PointAt(ctx, source, in.view.Applying)
	}
	if !in.view.Applying {
		if err := in.client.StartApplier(ctx); err != nil {
			return err
		}
	}
	held, before := in.view.Held(), a.volume
	if err := a.doubtRelayLog(); err != nil {
		return harmless{err}
	}
	if err := in.client.PointAt(ctx, source, true); err != nil {
		return halfDone{err}
	}
	state, err := in.client.State(ctx)
	if err != nil {
		return halfDone{err}
	}
	if in.take(state); !in.view.Held().Contains(held) {
		return nil
	}
	if err := a.store(before); err != nil {
		a.journal.warnOnce("it stays doubtful until it has caught up", err)
	}
	return nil
}

// doubtRelayLog keeps this member's answer from counting for writes that it acknowledged and may no longer hold.
func (a *agent) doubtRelayLog() error {
	doubtful := a.volume
	doubtful.RelayLogSuspect = true
	return a.store(doubtful)
}

func (a *agent) enlist(ctx context.Context, in *instance) error {
	if err := in.client.DropChannel(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(in.view.Inventory.NotInnoDB, func(table protocol.Table) bool { return table.Engine == "ARCHIVE" }) {
		if err := a.server.Volume.MendArchiveTables(ctx, in.client); err != nil {
			return err
		}
	}
	if err := a.store(a.volume.CloneFinished(uuid.NewString())); err != nil {
		return harmless{err}
	}
	return nil
}

func (in *instance) setIdempotent(ctx context.Context, on bool) error {
	if err := in.client.SetIdempotent(ctx, on); err != nil {
		return err
	}
	if in.view.Idempotent = on; !on {
		return nil
	}
	return in.client.StartApplier(ctx)
}
