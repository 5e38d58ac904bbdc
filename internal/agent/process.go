package agent

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysqld"
)

func (a *agent) start(ctx context.Context) error {
	myCnf, err := a.chooseConfig()
	if err != nil || a.starts.resting() {
		return errNotYet
	}
	// mysqld starts all the same, and the member may have to vote before a statement shows the damage.
	if a.volume.Data == election.Member && a.server.Volume.LacksRelayLog() {
		if err := a.doubtRelayLog(); err != nil {
			return err
		}
	}
	process, client, err := a.server.Start(myCnf, a.volume.ServerUUID)
	if err != nil {
		a.starts.note(err)
		return err
	}
	alive, ended := context.WithCancel(ctx)
	go func() {
		<-process.Done()
		ended()
		a.poke()
		client.Close()
	}()
	in := &instance{process: process, client: client, ctx: alive, certificate: a.inputs.certificate}
	in.view.Run = uuid.NewString()
	emptied := a.emptiedTables()
	a.begin(ctx, "mysqld is starting", func(ctx context.Context) error { return in.awaitUp(ctx, emptied) }, func(err error) {
		if err != nil {
			slog.Error("mysqld did not start", "error", err.Error())
			a.starts.note(err)
			return
		}
		slog.Info("mysqld is up", "version", in.view.Version)
		a.instance, a.starts, in.started = in, failures{}, time.Now().UTC().Truncate(time.Millisecond)
		go in.keepSurveying()
		a.noteEmptiedTables(in)
		if err := a.pinConfig(myCnf); err != nil {
			a.journal.warnOnce("keeping my.cnf failed", err)
		}
	})
	return nil
}

// awaitUp leaves the instance with a first view, or ended.
func (in *instance) awaitUp(ctx context.Context, emptied []string) (err error) {
	if in.view.UUID, in.view.Version, err = mysqld.AwaitUp(ctx, in.process, in.client); err == nil {
		if err = in.firstLook(ctx, emptied); err == nil {
			return nil
		}
	}
	// It has had no client, and may be in an upgrade, so it gets to end cleanly.
	in.process.Terminate()
	<-in.process.Done()
	return err
}

func (in *instance) firstLook(ctx context.Context, emptied []string) error {
	ctx, cancel := context.WithTimeout(ctx, inventoryLimit)
	defer cancel()
	inventory, err := takeInventory(ctx, in.client, nil, emptied)
	if err != nil {
		return err
	}
	if in.isClone, err = in.client.IsClone(ctx); err != nil {
		return err
	}
	state, err := in.client.State(ctx)
	if err != nil {
		return err
	}
	in.view.Inventory, in.inventory.ended = &inventory, time.Now()
	in.take(state)
	return in.client.KeepSessions(ctx)
}

// kill returns what to log, which is no kill if mysqld had ended already.
func (a *agent) kill(s election.Snapshot, action election.Kill) (what string) {
	uncertain := s.Mysqld.Uncertain != ""
	if !uncertain {
		a.writesStopped = time.Now().Add(-max(s.Timers.Unresponsive, s.Timers.Stalled))
	}
	if uncertain || action.AtFault && s.Mysqld.Unresponsive {
		a.crashes++
	}
	what = "killing mysqld, because " + action.Why
	if uncertain && a.instance.endsAtOnce() {
		what = "mysqld ended by itself during " + s.Mysqld.Uncertain
	} else if action.AtFault {
		a.journal.notice(true, "ServerKilled", "%s killed its mysqld, because %s", a.pod, action.Why)
	}
	a.instance.process.Kill()
	a.awaitEnd("mysqld was killed", func(context.Context, *instance) error { return nil }, func(error) {})
	return what
}

// endsAtOnce allows for a process that has closed its sockets, and has yet to be reaped.
func (in *instance) endsAtOnce() bool {
	select {
	case <-in.process.Done():
		return true
	case <-time.After(100 * time.Millisecond):
		return false
	}
}

// shutdown stops a server that has no commit waiting, or ends a task early.
func (a *agent) shutdown() error {
	if a.task != nil {
		a.task.cancel()
		return errNotYet
	}
	a.awaitEnd("mysqld is shutting down", func(_ context.Context, in *instance) error {
		defer in.terminate()
		ctx, cancel := context.WithTimeout(in.ctx, 5*time.Second)
		defer cancel()
		if err := in.client.GoOffline(ctx); err != nil || in.state.Replica == nil {
			return err
		}
		if err := in.process.StopReceiver(ctx, in.client); err != nil {
			return err
		}
		// On a leader that has just stepped down, the applier would wait for acknowledgements.
		if in.view.Leading == nil && in.state.Acks > 0 {
			if err := in.client.SetAcks(ctx, 0); err != nil {
				return err
			}
		}
		return in.client.StopApplier(ctx)
	}, func(err error) {
		if err != nil {
			slog.Warn("mysqld was not quiet when it was stopped", "error", err.Error())
		}
	})
	return nil
}

// terminate ends the agent's own sessions first: mysqld sleeps for two seconds if it finds any as it shuts down.
func (in *instance) terminate() {
	const sessionsEnd = 50 * time.Millisecond
	in.client.Close()
	time.Sleep(sessionsEnd)
	in.process.Terminate()
}

// awaitEnd takes the instance from the loop, lets last do what ends it, and keeps the process busy until it has ended.
func (a *agent) awaitEnd(doing string, last func(context.Context, *instance) error, finish func(error)) {
	in := a.instance
	a.instance = nil
	in.endLeadership()
	a.begin(context.WithoutCancel(in.ctx), doing, func(ctx context.Context) error {
		err := last(ctx, in)
		<-in.process.Done()
		return errors.WithStack(err)
	}, finish)
}

// initialize saves what had diverged, and makes a blank data folder.
func (a *agent) initialize(ctx context.Context) error {
	// With a my.cnf that is refused, what it says of the new folder may yet change.
	if _, err := a.chooseConfig(); err != nil || a.starts.resting() || a.clones.resting() {
		return errNotYet
	}
	if !a.volume.Diverged.IsEmpty() {
		return a.saveDiverged(ctx)
	}
	// The state goes first, or a folder that is left half-made would look like somebody else's.
	if err := a.store(a.volume.Cleared()); err != nil {
		return err
	}
	initCnf := a.inputs.initCnf
	a.madeFolder = true
	a.begin(ctx, "is initialising its data folder", func(ctx context.Context) error { return a.server.Initialize(ctx, initCnf) }, func(err error) {
		if err == nil {
			err = a.store(a.volume.Initialized(uuid.NewString(), uuid.NewString()))
		}
		if err != nil {
			slog.Error("initialising failed", "error", err.Error())
			a.starts.note(err)
		}
	})
	return nil
}
