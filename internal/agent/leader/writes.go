package leader

import (
	"context"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// Drain stops the leader's writes for a handover.
//
// The peers see Drained only while the server is surely read-only: Drain sets it last, and Resume clears it first. For
// example, if a long write keeps the server from becoming read-only, the view says Draining and not Drained, and no
// follower takes the leader's transactions to be final.
//
// stopPulling removes the channel of a standby's leader, whose applier is its only writer.
func Drain(ctx context.Context, in *instance.Instance, stopPulling func(*instance.Instance) error) error {
	in.View.Draining = true
	if err := in.SetThrottle(ctx, election.Throttle{}); err != nil {
		return err
	}
	if err := stopPulling(in); err != nil {
		return err
	}
	if err := in.Client.Leader.Drain(ctx); err != nil {
		return err
	}
	in.ChangeLeading(func(leading *protocol.Leading) { leading.Drained = true })
	return nil
}

// Resume undoes Drain, but leaves the server closed to clients.
func Resume(ctx context.Context, in *instance.Instance) error {
	in.ChangeLeading(func(leading *protocol.Leading) { leading.Drained = false })
	if !in.View.Leading.ReadOnly {
		if err := in.Client.Leader.MakeWritable(ctx); err != nil {
			return err
		}
	}
	in.View.Draining = false
	return nil
}

// ReleaseCommits lets the commits that are waiting end with only this many acknowledgements. It closes their clients
// first, so that none is told of a success.
func ReleaseCommits(ctx context.Context, in *instance.Instance, acks int) error {
	if !in.View.Leading.ReadOnly {
		if err := in.Client.Sessions.GoOffline(ctx); err != nil {
			return err
		}
	}
	if err := in.Client.Commits.ReleaseCommits(ctx, acks, in.View.Leading.Acks); err != nil {
		return instance.HalfDone(err)
	}
	in.View.Releases++
	in.ResetBarrier()
	return nil
}

// ShowSign tells a read-only leader's standbys where it stands.
func ShowSign(ctx context.Context, in *instance.Instance, sign protocol.Sign) error {
	err := in.Client.Leader.ShowSign(ctx, sign)
	if err == nil {
		in.View.Sign = sign
	}
	return err
}
