package instance

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// AwaitUp returns once the instance has a first view. namedZone is the mysqld.NamedZone of its my.cnf. If it returns an
// error, the process has ended.
func (in *Instance) AwaitUp(ctx context.Context, emptied []protocol.Loss, namedZone string) (err error) {
	in.View.UUID, in.View.Version, err = mysqld.AwaitUp(ctx, in.Process, in.Client)
	if err == nil {
		err = in.takeFirstView(ctx, emptied, namedZone)
	}
	if err != nil {
		// The server has had no client, and may be in an upgrade, so it is not killed.
		in.Process.Terminate()
		<-in.Process.Done()
	}
	return err
}

func (in *Instance) takeFirstView(ctx context.Context, emptied []protocol.Loss, namedZone string) error {
	ctx, cancel := context.WithTimeout(ctx, inventoryTimeout)
	defer cancel()
	inventory, err := takeInventory(ctx, in.Client, nil, tableNames(emptied))
	if err != nil {
		return err
	}
	in.isClone, err = in.Client.Cloner.IsClone(ctx)
	if err != nil {
		return err
	}
	if in.foldsCase, err = in.Client.Status.FoldsCase(ctx); err != nil {
		return err
	}
	// A standby's leader that was killed has left its channel, and a clone of one has it too.
	if err := in.Client.Upstream.Remove(ctx); err != nil {
		return err
	}
	if err := in.adoptZone(ctx, namedZone); err != nil {
		return err
	}
	in.View.Inventory = &inventory
	in.inventory.Postpone()
	if err := in.Refresh(ctx); err != nil {
		return err
	}
	return in.Client.KeepSessions(ctx)
}

// ShutDown closes the clients, stops replication, and then asks mysqld to end, even if those steps failed. It does not
// wait for the end. The server must have no commit waiting, because a clean shutdown tells that client it succeeded.
func (in *Instance) ShutDown() error {
	defer in.terminate()
	ctx, cancel := context.WithTimeout(in.ctx, 5*time.Second)
	defer cancel()
	if err := in.Client.Sessions.GoOffline(ctx); err != nil || !in.HasChannel() {
		return err
	}
	if err := in.Process.StopReceiver(ctx, in.Client); err != nil {
		return err
	}
	if semiSyncBlocksApplier(in.View.Leading != nil, in.state.Acks) {
		if err := in.Client.Commits.SetAcks(ctx, 0); err != nil {
			return err
		}
	}
	return in.Client.Follower.StopApplier(ctx)
}

// semiSyncBlocksApplier is true for a leader that has just stepped down. Its applier's commits would wait for
// acknowledgements that nobody sends, so semi-sync must be turned off before the applier can stop.
func semiSyncBlocksApplier(leads bool, acks int) bool { return !leads && acks > 0 }

// terminate ends the agent's own sessions first, because mysqld sleeps for two seconds if it finds any as it shuts down.
func (in *Instance) terminate() {
	const sessionsEnd = 50 * time.Millisecond
	in.Client.Close()
	time.Sleep(sessionsEnd)
	in.Process.Terminate()
}
