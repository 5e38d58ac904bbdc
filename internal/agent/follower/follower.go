// Package follower changes the replication of a server that does not lead: it fences the server for a vote, and points
// it at a leader.
package follower

import (
	"context"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/volume"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// Follower has no state of its own. The loop calls its methods through Supervisor.Change.
type Follower struct {
	Pod     string
	Server  mysqld.Server
	Volume  *volume.State
	Journal *journal.Journal
}

// Fence has the server vote in this term.
//
// A vote promises that the member holds these transactions, and will acknowledge no more from the old leader. So the
// receiver is stopped first, then the relay log is synced, and only then are the transactions read. For example, if the
// member read 1-100 while its receiver still ran, it could acknowledge 101 a moment later. A candidate with 1-100 would
// then win on its vote, and lose a write that a client saw succeed.
func (f Follower) Fence(ctx context.Context, in *instance.Instance, term uint64) error {
	if leading := in.View.Leading; leading != nil && leading.ReadOnly {
		if err := in.Client.Leader.RemoveSign(ctx); err != nil {
			return err
		}
	}
	if in.HasChannel() {
		if err := in.Process.StopReceiver(ctx, in.Client); err != nil {
			return err
		}
	}
	if err := f.Server.Volume.SyncRelayLog(); err != nil {
		return instance.StateKnown(err)
	}
	if err := in.Refresh(ctx); err != nil {
		return err
	}
	in.BecomeFenced(protocol.Vote{Term: term, Held: in.View.Held(), Backlog: in.View.Backlog().Count()})
	return nil
}

// Follow has the server replicate from the leader, with the credential that the leader gave it.
func (f Follower) Follow(ctx context.Context, in *instance.Instance, action election.Follow, pods kube.Pods) error {
	host, err := pods.AddressOf(action.Leader)
	if err != nil {
		return instance.StateKnown(err)
	}
	source := mysql.Source{
		Host: host, Port: protocol.AdminPort, AuthorityFile: f.Server.AuthorityFile(),
		Ordinal: protocol.Ordinal(f.Pod), Password: action.Credential.Password, Acknowledge: action.Credential.Acknowledges,
	}
	if in.View.Following != nil && in.HasChannel() {
		err = in.Process.StopReceiver(ctx, in.Client) // the leader is the same, and only the credential is new
	} else {
		err = f.changeSource(ctx, in, source)
	}
	if err != nil && !mysql.ChannelDamaged(err) {
		return err
	}
	// From here on the server may receive, so it no longer stands by its vote.
	in.BecomeFollower(protocol.Following{Term: action.Term, CredentialID: action.Credential.ID})
	if err == nil {
		err = in.Client.Follower.StartReceiver(ctx, source)
	}
	if mysql.ChannelDamaged(err) {
		err = f.renewChannel(ctx, in, source)
	}
	if err != nil || in.View.Applying {
		return err
	}
	return in.Client.Follower.StartApplier(ctx)
}

// renewChannel replaces a channel that mysqld cannot open, which spares the member a clone. The leader sends again
// whatever the unreadable relay log held.
func (f Follower) renewChannel(ctx context.Context, in *instance.Instance, source mysql.Source) error {
	if err := f.Volume.SuspectRelayLog(); err != nil {
		return instance.StateKnown(err)
	}
	return journal.Step(func() (string, error) {
		return "replaced a replication channel that mysqld could not open", in.Client.Follower.RenewChannel(ctx, source)
	})
}

// changeSource points the channel at another leader without losing the relay log.
//
// MySQL purges the relay log on a change of source unless the applier is running, and the applier can fail at any moment.
// So the volume calls the relay log suspect from before the change until the transactions are seen to be still there.
// For example, the member has acknowledged 1-100 and applied 1-90, and its applier fails just before the change. Then
// 91-100 are gone, and the mark stays. Until the member has caught up, its vote does not count for those writes.
func (f Follower) changeSource(ctx context.Context, in *instance.Instance, source mysql.Source) error {
	if in.View.Backlog().IsEmpty() {
		return in.Client.Follower.PointAt(ctx, source, in.View.Applying)
	}
	if !in.View.Applying {
		if err := in.Client.Follower.StartApplier(ctx); err != nil {
			return err
		}
	}
	held, before := in.View.Held(), f.Volume.Current()
	if err := f.Volume.SuspectRelayLog(); err != nil {
		return instance.StateKnown(err)
	}
	if err := in.Client.Follower.PointAt(ctx, source, true); err != nil {
		return instance.HalfDone(err)
	}
	if err := in.Refresh(ctx); err != nil {
		return instance.HalfDone(err)
	}
	if !in.View.Held().Contains(held) {
		return nil
	}
	if err := f.Volume.Store(before); err != nil {
		f.Journal.WarnOnce("it stays doubtful until it has caught up", err)
	}
	return nil
}

// SetIdempotent has the applier pass over rows that are missing or there already, and starts it. Turned off, the
// applier stops at such rows again.
func SetIdempotent(ctx context.Context, in *instance.Instance, on bool) error {
	if err := in.Client.Follower.SetIdempotent(ctx, on); err != nil {
		return err
	}
	in.View.Idempotent = on
	if !on {
		return nil
	}
	return in.Client.Follower.StartApplier(ctx)
}
