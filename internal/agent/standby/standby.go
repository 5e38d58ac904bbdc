// Package standby is what the agent does to follow a source: it keeps a relay running for a standby's leader or for a read
// replica, and points mysqld's channel at that relay.
package standby

import (
	"context"
	"net"
	"reflect"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/relay"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

var (
	relaying = journal.Duty{Name: "running the relay", Advice: "The member cannot follow its source. Delete the pod"}
	pulling  = journal.Duty{
		Name: "starting or stopping replication from the source", Occasional: true,
		Advice: "The agent tries again. Fix the cause, which mysqld's log may name",
	}
)

// Deps is what a Follower works with.
type Deps struct {
	// Cluster is <namespace>/<name>.
	Cluster, TempDir string
	Journal          *journal.Journal
	Wake             func()
}

// Follower belongs to the loop.
type Follower struct {
	deps Deps
	// port is nil until a relay is first needed, and tunnel until a standby has a server as its source.
	port   *relay.Port
	tunnel *tunnel
	// relay is nil unless one runs, for setup.
	relay  *relay.Relay
	setup  setup
	memory *relay.Memory
	// channel is the task that starts or removes a standby's channel, in the run of mysqld that channelOf is.
	channel   task.Slot[bool]
	channelOf *instance.Instance
	backoff   task.Backoff
}

// setup is all that one relay depends on.
type setup struct {
	source   protocol.Source
	instance *instance.Instance
	term     uint64
}

// New returns a follower with no relay.
func New(deps Deps) *Follower { return &Follower{deps: deps} }

// Collect takes the result of the channel's task. It must come before the probe, which then shows what the task has done.
func (f *Follower) Collect(in *instance.Instance) {
	if f.channelOf != in {
		f.channel.Abandon()
		f.channelOf = in
	}
	if result, ended := f.channel.Collect(); ended {
		f.finishChannel(in, result)
	}
}

// Observe puts what the relay has found into the view. It must come after the probe, so that the source is never seen with
// less than the server has applied of it.
func (f *Follower) Observe(in *instance.Instance) {
	view := &in.View
	view.Source, view.Channel.Dispensable = election.Source{}, gtid.Set{}
	if f.relay == nil || f.setup.instance != in {
		if view.Channel.Exists {
			view.Source = election.Source{Age: time.Hour, Failure: "the system Secret does not say what the source is. Set spec.replicateFrom again"}
		}
		return
	}
	view.Source = f.relay.View(view.Executed)
	if failed := in.FailedTransaction(); !failed.IsEmpty() && f.memory.IsDispensable(failed) || view.Executed.Contains(failed) {
		view.Channel.Dispensable = failed
	}
}

// Update keeps a relay running for as long as the snapshot calls for one, and gives it its orders. source is nil if it is
// not known. managed lists the users whose accounts the cluster keeps itself.
func (f *Follower) Update(ctx context.Context, s election.Snapshot, in *instance.Instance, source *protocol.Source, managed []string) {
	gate, needed := s.Gate()
	var wanted setup
	// A leader's pod has no address while it is being replaced, and a read replica's lag must go on counting meanwhile.
	if source == nil && f.relay != nil && f.setup.instance == in {
		source = &f.setup.source
	}
	if needed && source != nil {
		wanted = setup{source: *source, instance: in}
		if s.Pool == "" {
			wanted.term = s.Mysqld.Leading.Term
		}
	}
	if wanted.instance != f.setup.instance || wanted.term != f.setup.term || !reflect.DeepEqual(wanted.source, f.setup.source) {
		f.deps.Journal.Outcome(ctx, relaying, f.restart(ctx, s, wanted))
	}
	if f.relay == nil {
		return
	}
	orders := relay.Orders{Gate: gate, Hurry: s.AwaitsSource(), Managed: managed}
	if access := s.Volume.Record.Access; s.Claims() {
		orders.Claim = &protocol.Claim{ID: access.ClaimID, Cluster: f.deps.Cluster, Harmless: access.Harmless}
	}
	f.relay.Order(orders)
}

func (f *Follower) restart(ctx context.Context, s election.Snapshot, wanted setup) error {
	if f.relay != nil {
		f.relay.Stop()
	}
	if wanted.instance != f.setup.instance || wanted.term != f.setup.term {
		f.memory = relay.NewMemory()
	}
	f.relay, f.setup = nil, setup{}
	in := wanted.instance
	if in == nil {
		return nil
	}
	if err := f.listen(ctx); err != nil {
		return err
	}
	config := relay.Config{Source: wanted.source, Held: in.Client.Follower.Held, Memory: f.memory, TempDir: f.deps.TempDir, Wake: f.deps.Wake}
	if s.Pool == "" {
		config.Held, config.Filtered, config.FoldsCase = in.Client.Upstream.Held, true, in.FoldsCase()
		if err := f.openTunnel(ctx, wanted.source.Server); err != nil {
			return err
		}
	}
	f.relay, f.setup = f.port.Start(in.Context(), config), wanted
	return nil
}

func (f *Follower) listen(ctx context.Context) (err error) {
	if f.port == nil {
		f.port, err = relay.Listen(ctx, protocol.RelayPort)
	}
	return err
}

// Pull starts a standby's channel, in a task.
func (f *Follower) Pull(ctx context.Context, in *instance.Instance) error {
	if f.backoff.Waiting() {
		return task.ErrNotYet
	}
	if err := f.listen(ctx); err != nil {
		return err
	}
	port := f.port.Relay
	in.View.Channel.Exists = true
	f.changeChannel(in, func(ctx context.Context) (bool, error) { return true, in.Client.Upstream.FollowRelay(ctx, port, 0) })
	return nil
}

// StopPulling removes a standby's channel, in a task, since the applier may be in the middle of a long transaction.
func (f *Follower) StopPulling(in *instance.Instance) {
	f.changeChannel(in, func(ctx context.Context) (bool, error) {
		err := in.Client.Upstream.Remove(ctx)
		return err != nil, err
	})
}

// changeChannel runs work that returns whether the channel may exist afterwards.
func (f *Follower) changeChannel(in *instance.Instance, work func(context.Context) (bool, error)) {
	in.View.Channel.Busy = true
	f.channel.Start(in.Context(), task.LongTimeout, f.deps.Wake, work)
}

func (f *Follower) finishChannel(in *instance.Instance, result task.Result[bool]) {
	f.deps.Journal.Outcome(in.Context(), pulling, result.Err)
	if result.Err != nil {
		f.backoff.Fail(result.Err)
	} else {
		f.backoff.Reset()
	}
	in.NoteChange()
	in.View.Channel.Exists, in.View.Channel.Busy = result.Value, false
	if !result.Value {
		in.View.Channel = election.Channel{}
	}
}

// Drain removes the channel for a handover. It fails if that takes more than a moment, and the task then goes on.
func (f *Follower) Drain(in *instance.Instance) error {
	const patience = 700 * time.Millisecond
	for deadline := time.Now().Add(patience); in.View.Channel.Exists; {
		if !f.channel.Running() {
			f.StopPulling(in)
		}
		result, ended := f.channel.Await(time.Until(deadline))
		if !ended {
			return instance.StateKnown(errors.New("the applier is still at work on a transaction of the source"))
		}
		if f.finishChannel(in, result); result.Err != nil {
			return instance.StateKnown(result.Err)
		}
	}
	return nil
}

// FollowRelay points a read replica's channel at the relay.
func (f *Follower) FollowRelay(ctx, agent context.Context, in *instance.Instance, action election.FollowRelay) error {
	if err := f.listen(agent); err != nil {
		return instance.StateKnown(err)
	}
	channel := in.Client.Follower
	var err error
	if action.Afresh {
		err = channel.Remove(ctx)
	}
	if err == nil {
		err = channel.FollowRelay(ctx, f.port.Relay, action.Delay)
	}
	if mysql.ChannelDamaged(err) {
		if err = channel.DropChannel(ctx); err == nil {
			err = channel.FollowRelay(ctx, f.port.Relay, action.Delay)
		}
	}
	if err == nil {
		in.BecomeFollower(protocol.Following{})
		in.View.Delay = action.Delay
	}
	return err
}

// LeaderAsSource returns a read replica's source: the leader at this address, which may be empty. The admin port answers when
// the clients have used up max_connections.
func LeaderAsSource(address, password, authorities string) *protocol.Source {
	if net.ParseIP(address) == nil {
		return nil
	}
	return &protocol.Source{Server: &protocol.SourceServer{
		Host: address, Port: protocol.AdminPort, User: mysql.ReaderUser, Password: password, TLS: protocol.TLSVerifyCA, Authorities: authorities,
	}}
}
