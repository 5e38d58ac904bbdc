package election

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// Timers is the rules' only memory, and their only sense of time. Advance computes it from one snapshot to the next.
// Most fields say how long a condition has held without a break, and are zero while it does not hold.
type Timers struct {
	// SinceLeaderChange is how long the record's term and leader have stayed the same.
	SinceLeaderChange time.Duration
	// Stopping is how long ago the pod was told to stop.
	Stopping time.Duration
	// Unresponsive is how long mysqld has not replied, and has written no log.
	Unresponsive time.Duration
	// Stalled is how long the leader has had commits waiting while none ended and no log grew. Commits that the leader
	// holds back itself do not count.
	Stalled time.Duration
	// StalledAlone is how long the leader has been stalled although the followers that its commits need are there.
	StalledAlone time.Duration
	// CredentialsFailing is how long the leader has been unable to change its followers' accounts, with no lock as the cause.
	CredentialsFailing time.Duration
	// Locked is how long a session has kept the leader's whole instance locked.
	Locked time.Duration
	// Unacknowledged is an upper bound on how long ago the leader began its newest acknowledged commit.
	Unacknowledged time.Duration
	// Voted is how long the open election has had the vote of every other running voter.
	Voted time.Duration
	// Leaderless is how long no member has been known to lead.
	Leaderless time.Duration
	// Unpromoted is how long another member has been the winner with nothing left to apply, without leading.
	Unpromoted time.Duration
	// ReplicationSilence is how long nothing has arrived from the leader's mysqld.
	ReplicationSilence time.Duration
	// SinceFirstRead is how long ago the member first read the Lease while it suspected this silent leader.
	SinceFirstRead time.Duration
	// Failing is how long replication has had an error and has made no progress.
	Failing time.Duration
	// ApplierStopped and ReceiverStopped are how long that thread has not run. Both start again from zero after each
	// backoff, because a thread that fails at once is never seen running.
	ApplierStopped, ReceiverStopped time.Duration
	// NotReceiving is how long replication has had an error with no receiver seen running, although a leader serves.
	NotReceiving time.Duration
	// Blocked is how long the applier has waited for a client's lock. Idempotent is how long it has skipped missing rows.
	Blocked, Idempotent time.Duration
	// Healthy is how long a rebuilt member has been working. AwaitingRebuild is how long a member has been ready to give
	// up its data.
	Healthy, AwaitingRebuild time.Duration
	// Unrouted is how long the leader Service has pointed at another pod.
	Unrouted time.Duration
	// Handover is how long the leader has had the same reason to hand over.
	Handover time.Duration
	// Draining is how long the leader has stopped writes for a handover.
	Draining time.Duration
	// SinceLongWrite is how long the leader has seen no long write. It starts at settleTime when a handover is called for.
	SinceLongWrite time.Duration

	// Cooldown counts down from the last attempt to hand over.
	Cooldown time.Duration
	// Switching is how long this leader has been asked for another mode, and Forcing how long it has had a force-promote.
	Switching, Forcing time.Duration
	// ChannelStopped is how long a thread of a standby's Channel has not run. It starts again after each backoff.
	ChannelStopped time.Duration
	// SourceTrouble is how long a standby has been kept from replicating by something that waiting does not end.
	SourceTrouble time.Duration
	// Recent is what the server had executed a moment ago.
	Recent gtid.Set

	// nextRecent becomes Recent when recentAge reaches recentPeriod.
	nextRecent gtid.Set
	recentAge  time.Duration
	// drains counts the attempts at this handover. deferred is set once something other than lag has delayed it.
	drains   int
	deferred bool
	// wasRouted is set once this member has led. routingLags is set if the API server was failing at about that time.
	wasRouted, routingLags bool
	// committedBytes is Server.LogBytes as it was when a commit last ended.
	committedBytes int64
	applier        applierMeter
	throttle       throttleController
}

// step is how mysqld changed from one snapshot to the next.
type step struct {
	// was and is are mysqld then and now. Each is zero if mysqld was down, and was is also zero if it has restarted.
	was, is Mysqld
	elapsed time.Duration
}

// run adds the step to a timer whose condition holds, and otherwise resets the timer.
func (st step) run(timer *time.Duration, holds bool) {
	if holds {
		*timer += st.elapsed
	} else {
		*timer = 0
	}
}
