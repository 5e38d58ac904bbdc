package election

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// maxRebuilds is how often in one term a member gives up its data automatically. A fault that comes back after that
	// many rebuilds is not in the data.
	maxRebuilds = 2
	// rebuildMemory is how long a member must work before its rebuilds are forgotten.
	rebuildMemory = 24 * time.Hour
	// turnDelay lets members that need a rebuild at the same moment hear of each other.
	turnDelay = 500 * time.Millisecond
)

// rebuilder decides when a member that needs a rebuild gives up its data. The joiner then clones it.
//
// Invariant: a member gives up its data only after it has left the record, and only when the leader can no longer add it.
// The leader removes a voter only once enough other voters hold every write. The member also drops its voter id with its
// data, so the clone can never vote in the name of the old copy.
//
// For example: of three voters, only the leader m-0 and m-2 hold write 11. If m-2 were cloned from m-1 and went on voting,
// then m-1 and m-2 would be a quorum that lacks write 11. So m-2 keeps its data until m-0 has seen m-1 catch up, and has
// removed m-2 from the voters.
type rebuilder struct {
	self    *self
	spec    *spec
	timers  *Timers
	peers   *roster
	errant  *errantGTIDs
	fitness *fitness
	joiner  *joiner
}

// giveUpData begins the rebuild, when it is this member's turn.
func (r *rebuilder) giveUpData() Action {
	if !r.ready() || r.timers.AwaitingRebuild < turnDelay || r.memberAhead() != "" {
		return nil
	}
	volume := r.self.volume.givenUp(r.errant.diverged())
	switch {
	case r.fitness.rebuildRequested():
		volume.Rebuilds = Rebuilds{}
	case r.fitness.fault() != "":
		volume.Rebuilds = Rebuilds{Term: r.self.record.Term, Count: r.rebuildsInTerm() + 1}
	}
	return StoreVolume{Volume: volume, Why: "rebuilding, because " + r.fitness.needsRebuild()}
}

func (r *rebuilder) rebuildsInTerm() int {
	if r.self.volume.Rebuilds.Term != r.self.record.Term {
		return 0
	}
	return r.self.volume.Rebuilds.Count
}

// ready reports whether the member needs a rebuild, and would give up its data if it were its turn.
func (r *rebuilder) ready() bool {
	if r.self.volume.Data != Member || r.self.isVoter() {
		return false
	}
	why := r.fitness.needsRebuild()
	return why != "" && r.obstacle(why) == nil && !r.mayBecomeVoter()
}

// memberAhead returns a member that is being cloned, or will be before this one. Members are rebuilt one at a time.
func (r *rebuilder) memberAhead() string {
	present := r.peers.present()
	ahead := slices.IndexFunc(present, func(peer protocol.Status) bool {
		cloning := peer.Record == nil || peer.VoterID == ""
		return !r.spec.scaledIn(peer.Pod) && (cloning || peer.AwaitsRebuild && peer.Pod < r.self.pod)
	})
	if ahead < 0 {
		return ""
	}
	return present[ahead].Pod
}

// mayBecomeVoter reports whether the leader could still add this copy of the data to the voters, going by a status from
// before the member needed a rebuild. A voter with no data would raise the quorum and never vote.
func (r *rebuilder) mayBecomeVoter() bool {
	leader, ok := r.peers.servingLeader()
	if !ok {
		return false
	}
	credential, _ := credentialOf(leader.Server.Leading, r.self.pod)
	return credential.Voter == r.self.voter || leader.Record.HasVoter(r.self.voter)
}

// obstacle returns a Wait that says why a member keeps its data although it needs a rebuild for this reason, or nil.
func (r *rebuilder) obstacle(why string) Action {
	leader, ok := r.peers.servingLeader()
	onlyHere, minAcks := onlyOn(r.self.basicStatus(), leader), r.spec.minAcks()
	advice := fmt.Sprintf("Ask for a rebuild of %s to replace its data with a clone", r.self.pod)
	switch {
	case !ok || !foreignGTIDsOf(leader).IsEmpty():
		return waitf("%s. It can be rebuilt once a leader serves normally", why)
	case r.fitness.rebuildRequested():
		return nil
	case r.self.volume.Imported:
		return waitf("%s. They were imported while it led, and this may be their only copy. Save what you need. %s", why, advice).
			needsAdministrator(protocol.ReasonForeignGTIDs)
	case len(onlyHere) > 0:
		return waitf("%s. It may hold the only copy of rows of %s. Save what you need. %s", why, nameTables(onlyHere), advice).
			needsAdministrator(protocol.ReasonMembersDiffer)
	case !r.spec.AutoRebuild:
		return waitf("%s, and spec.failover.autoRebuild is off. %s", why, advice).needsAdministrator(protocol.ReasonRebuildNeeded)
	case r.fitness.fault() != "" && r.rebuildsInTerm() >= maxRebuilds:
		return waitf("%s. It has been rebuilt %d times under this leader, which did not help. Remove the cause. %s",
			strings.TrimSuffix(why, "."), maxRebuilds, advice).needsAdministrator(protocol.ReasonRebuildFailed)
	case minAcks >= r.spec.Replicas-1 && minAcks > 0 && r.self.isVoter() && r.fitness.canFollow():
		return waitf("%s, and writes need it because of spec.failover.minCopies. %s; writes block until that has ended", why, advice).
			needsAdministrator(protocol.ReasonRebuildNeeded)
	case !versionOf(&r.self.mysqld.Server).CanClone(versionOf(leader.Server)):
		if donor, whyNone := r.joiner.donor(); donor == "" {
			return waitf("%s. It %s", why, whyNone.Message)
		}
	}
	return nil
}

// explain says why the member needs a rebuild, and what that rebuild is waiting for.
func (r *rebuilder) explain() Action {
	why := r.fitness.needsRebuild()
	if why == "" {
		return nil
	}
	if obstacle := r.obstacle(why); obstacle != nil {
		return obstacle
	}
	if ahead := r.memberAhead(); ahead != "" {
		return waitf("%s. It will be rebuilt after %s", why, ahead)
	}
	return waitf("%s. It will be rebuilt once the other voters hold every write", why)
}
