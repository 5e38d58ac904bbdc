package election

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// maxRebuilds is how often in one term a member gives up its data unasked. A fault that comes back after that
	// many is not in the data. They are forgotten once it has worked for rebuildMemory.
	maxRebuilds   = 2
	rebuildMemory = 24 * time.Hour
	// turnDelay lets members that need a rebuild at the same moment hear of each other.
	turnDelay = 500 * time.Millisecond
)

// unfit says why only a rebuild can make this member a follower.
func (s Snapshot) unfit() string {
	if s.rebuildRequested() {
		return "a person asked for a rebuild"
	}
	if fault := s.fault(); fault != "" {
		return fault
	}
	return s.convertedLoss()
}

// fault is a reason for a rebuild that may come back after it.
func (s Snapshot) fault() string {
	if diverged := s.diverged(); !diverged.IsEmpty() {
		return "it holds transactions that the leader does not: " + brief(diverged)
	}
	if refusal := s.cannotReceive(); refusal != "" {
		return refusal
	}
	if _, led := s.ServingLeader(); led && s.Mysqld != nil && s.Mysqld.ApplierError != "" &&
		s.Mysqld.ApplierFault == DataDiffers && s.Timers.Failing >= s.Settings.StallTimeout {
		return "its applier keeps failing: " + s.Mysqld.ApplierError
	}
	return ""
}

// cannotReceive says why the leader cannot send this member what it lacks.
func (s Snapshot) cannotReceive() string {
	leader, ok := s.ServingLeader()
	if !ok || s.Mysqld == nil {
		return ""
	}
	following := follows(&s.Mysqld.Server, s.record().Term)
	connected := following && s.Mysqld.Following.Connected
	switch {
	case !connected && !s.Mysqld.Held().Contains(s.record().Lineage.WithoutErrant(leader.Server.Purged)):
		return "it needs binlogs that the leader has purged"
	case following && s.Timers.Failing >= s.Settings.StallTimeout: // an earlier leader's refusal says nothing of this one
		return s.Mysqld.ReceiverError
	default:
		return ""
	}
}

// canFollow reports whether the member may receive, and so keep a copy of each write, whatever else is wrong with it.
// It begins only if all that it holds is the leader's. An errant transaction that comes later does not stop it.
func (s Snapshot) canFollow() bool {
	return s.Mysqld != nil && s.cannotReceive() == "" &&
		(follows(&s.Mysqld.Server, s.record().Term) || s.errant().Minus(s.coverable()).IsEmpty())
}

// receiverDown reports whether a failing follower has long had no receiver. It goes on trying to start one, but the
// leader must not keep it as a voter in the hope of its acknowledgements.
func (s Snapshot) receiverDown() bool { return s.Timers.NotReceiving >= s.Settings.StallTimeout }

func (s Snapshot) rebuildRequested() bool {
	return s.record().Leader != s.Pod && s.rebuildRequestedOf(s.Volume.VoterID)
}

func (s Snapshot) rebuildRequestedOf(voterID string) bool {
	outcome, ok := s.record().Outcome(protocol.Rebuild)
	return ok && outcome.State == protocol.Running && outcome.VoterID != "" && outcome.VoterID == voterID
}

// canSpare reports whether the leader should let go of an unfit voter that still acknowledges. Members are rebuilt
// one at a time, and those that are of no use any more go first.
func (s Snapshot) canSpare(unfit protocol.Status) bool {
	requested := s.rebuildRequestedOf(unfit.VoterID)
	for _, peer := range s.present() {
		ahead := peer.NeedsRebuild != "" && (!peer.CanFollow || !requested && (peer.Pod < unfit.Pod || s.rebuildRequestedOf(peer.VoterID)))
		if peer.Pod == unfit.Pod || s.scaledIn(peer.Pod) {
			continue
		}
		// One that is out and stays out, for want of an administrator, holds up no rebuild that one has asked for.
		if votes := s.record().HasVoter(peer.Voter()); votes && ahead || !votes && (!requested || peer.NeedsRebuild == "" || peer.AwaitsRebuild) {
			return false
		}
	}
	others := count(s.acknowledgers(), func(peer protocol.Status) bool { return peer.Pod != unfit.Pod && !peer.Stopping })
	// Of two, the leader goes on alone, as it does whenever its follower is away.
	return (others >= s.record().Acks || s.Settings.Replicas <= 2) && (others >= s.minAcks() || requested)
}

// rebuildFirst returns a member that is out for want of a rebuild, if writes cannot do without this one until it is back.
func (s Snapshot) rebuildFirst(pod string) string {
	others := count(s.acknowledgers(), func(peer protocol.Status) bool { return peer.Pod != pod })
	for _, peer := range s.present() {
		if others < s.record().Acks && peer.Pod != pod && peer.NeedsRebuild != "" && !s.scaledIn(peer.Pod) && !s.record().HasVoter(peer.Voter()) {
			return peer.Pod
		}
	}
	return ""
}

// rebuild gives up the data of an unfit member, when it is its turn.
func (s Snapshot) rebuild() Action {
	if !s.awaitsRebuild() || s.Timers.AwaitingRebuild < turnDelay || s.rebuildAhead() != "" {
		return nil
	}
	volume := s.Volume.givenUp(s.diverged())
	switch {
	case s.rebuildRequested():
		volume.Rebuilds = Rebuilds{}
	case s.fault() != "":
		volume.Rebuilds = Rebuilds{Term: s.record().Term, Count: s.rebuilds() + 1}
	}
	return StoreVolume{Volume: volume, Why: "rebuilding, because " + s.unfit()}
}

func (s Snapshot) rebuilds() int {
	if s.Volume.Rebuilds.Term != s.record().Term {
		return 0
	}
	return s.Volume.Rebuilds.Count
}

// awaitsRebuild is false while the member is a voter: the leader removes one only when enough others hold every write.
func (s Snapshot) awaitsRebuild() bool {
	if s.Volume.Data != Member || s.record().HasVoter(s.voter()) {
		return false
	}
	why := s.unfit()
	return why != "" && s.rebuildObstacle(why) == nil && !s.mayBecomeVoter()
}

// rebuildAhead returns a member that is being cloned, or will be before this one.
func (s Snapshot) rebuildAhead() string {
	present := s.present()
	ahead := slices.IndexFunc(present, func(peer protocol.Status) bool {
		cloning := peer.Record == nil || peer.VoterID == ""
		return !s.scaledIn(peer.Pod) && (cloning || peer.AwaitsRebuild && peer.Pod < s.Pod)
	})
	if ahead < 0 {
		return ""
	}
	return present[ahead].Pod
}

// mayBecomeVoter reports whether the leader could yet add this copy, on a status from before it was unfit. A voter
// with no data would raise the quorum and never answer.
func (s Snapshot) mayBecomeVoter() bool {
	leader, ok := s.ServingLeader()
	if !ok {
		return false
	}
	grant, _ := grantOf(leader.Server.Leading, s.Pod)
	return grant.Voter == s.voter() || leader.Record.HasVoter(s.voter())
}

// rebuildObstacle says why an unfit member keeps its data, or returns nil.
func (s Snapshot) rebuildObstacle(why string) Action {
	leader, ok := s.ServingLeader()
	advice := fmt.Sprintf("Ask for a rebuild of %s to replace its data with a clone", s.Pod)
	switch {
	case !ok || !foreignGTIDs(leader).IsEmpty():
		return waitf("%s. It can be rebuilt once a leader serves normally", why)
	case s.rebuildRequested():
		return nil
	case s.Volume.Imported:
		return waitf("%s. They were imported while it led, and this may be their only copy. Save what you need. %s", why, advice).
			stalled(protocol.ReasonForeignGTIDs)
	case len(onlyOn(s.rows(), leader)) > 0:
		return waitf("%s. It may hold the only copy of rows of %s. Save what you need. %s", why, nameTables(onlyOn(s.rows(), leader)), advice).
			stalled(protocol.ReasonMembersDiffer)
	case !s.Settings.AutoRebuild:
		return waitf("%s, and spec.failover.autoRebuild is off. %s", why, advice).stalled(protocol.ReasonRebuildNeeded)
	case s.fault() != "" && s.rebuilds() >= maxRebuilds:
		return waitf("%s. It has been rebuilt %d times under this leader, which did not help. Remove the cause. %s",
			strings.TrimSuffix(why, "."), maxRebuilds, advice).stalled(protocol.ReasonRebuildFailed)
	case s.minAcks() >= s.Settings.Replicas-1 && s.minAcks() > 0 && s.record().HasVoter(s.voter()) && s.canFollow():
		return waitf("%s, and writes need it because of spec.failover.minCopies. %s; writes block until that has ended", why, advice).
			stalled(protocol.ReasonRebuildNeeded)
	case !versionOf(&s.Mysqld.Server).CanClone(versionOf(leader.Server)):
		if donor, wait := s.donor(); donor == "" {
			return waitf("%s. It %s", why, wait.Message)
		}
	}
	return nil
}

func (s Snapshot) explainUnfit(why string) Action {
	if obstacle := s.rebuildObstacle(why); obstacle != nil {
		return obstacle
	}
	if ahead := s.rebuildAhead(); ahead != "" {
		return waitf("%s. It will be rebuilt after %s", why, ahead)
	}
	return waitf("%s. It will be rebuilt once the other voters hold every write", why)
}
