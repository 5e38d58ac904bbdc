package election

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// joiner takes a volume with no data through the states of Data, until it holds a clone of the cluster's.
type joiner struct {
	self     *self
	peers    *roster
	lease    *leaseView
	recovery *recovery
	// unstartable is Snapshot.Unstartable.
	unstartable bool
}

// prepareVolume takes the steps that need no record in the Lease: from no data to a running blank server, and from a
// complete clone to a member. It never touches data that is not the cluster's.
func (j *joiner) prepareVolume() Action {
	volume, process := j.self.volume, j.self.process
	switch data := volume.Data; {
	case data == Unrecognized:
		return waitf("its volume holds files that this operator did not make. " +
			"Nothing was changed; move them away, or delete the claim and the pod").needsAdministrator(protocol.ReasonForeignVolume)
	case j.lease.foreignVolume():
		return waitf("its volume holds the data of history %s, and the cluster's is %s. Nothing was changed; "+
			"delete the claim and the pod to have it cloned", j.self.record.History, j.lease.Record.History).
			needsAdministrator(protocol.ReasonForeignVolume)
	case data == Member:
		return nil
	case process == Busy:
		return Wait{}
	case data == NoData && process == Up:
		return Kill{Why: "its data was given up"}
	case data == NoData:
		return Initialize{}
	case data == Cloning && (process == Stopped || j.lease.lost()):
		return StoreVolume{Volume: volume.Cleared(), Why: "a clone did not finish"}
	case process == Stopped && j.unstartable && (j.lease.Record == nil || !j.lease.Record.HasVoter(j.self.voter)):
		return StoreVolume{Volume: volume.Cleared(), Why: "it answers for no write, and a newer image may have made it"}
	case process == Stopped:
		return Start{}
	case data == Cloned:
		return FinishClone{}
	default:
		return nil
	}
}

// awaitRecord keeps a read replica that has no data waiting until there is a cluster to clone.
func (j *joiner) awaitRecord() Action {
	if j.lease.Record == nil && j.self.volume.Data != Member {
		return waitf("has no data, and waits for a leader to clone from")
	}
	return nil
}

// clone copies a donor's data to a blank member. The volume is marked first, so that a half-made clone is recognised.
func (j *joiner) clone() Action {
	volume := j.self.volume
	if volume.Data == Member {
		return nil
	}
	donor, whyNone := j.donor()
	switch {
	case donor == "" && volume.Data == Cloning:
		return StoreVolume{Volume: volume.Cleared(), Why: "there is no donor any more"}
	case donor == "":
		return whyNone
	case volume.Data == Blank:
		volume.Data, volume.VoterID = Cloning, ""
		return StoreVolume{Volume: volume, Why: "cloning from " + donor}
	default:
		return Clone{Donor: donor, Record: *j.lease.Record, Losses: j.peers.peer(donor).Status.Losses}
	}
}

// donor picks a healthy member to clone from, or says why there is none. It prefers a follower, to spare the leader.
func (j *joiner) donor() (pod string, whyNone Wait) {
	record := *j.lease.Record
	leader, ok := j.peers.servingLeader()
	if !ok || !leader.Server.Leading.Provisioned {
		return "", j.awaitLeader(record)
	}
	if !foreignGTIDsOf(leader).IsEmpty() {
		return "", waitf("waits to be cloned until the transactions from elsewhere on %s are dealt with", leader.Pod)
	}
	healthy := slices.DeleteFunc(j.peers.present(), func(peer protocol.Status) bool { return !canDonate(peer, leader, record) })
	slices.SortStableFunc(healthy, func(a, b protocol.Status) int {
		return cmp.Compare(a.Server.Backlog().Count(), b.Server.Backlog().Count())
	})
	mine := versionOf(&j.self.mysqld.Server)
	for _, peer := range append(healthy, leader) {
		if mine.CanClone(versionOf(peer.Server)) {
			return peer.Pod, Wait{}
		}
	}
	return "", waitf("runs MySQL %s, which cannot clone from the %s of %s. It joins once a member runs a release that it can",
		mine, versionOf(leader.Server), leader.Pod)
}

// canDonate reports whether a clone of this follower could go on to follow the leader.
func canDonate(follower, leader protocol.Status, record protocol.Record) bool {
	if !record.HasVoter(follower.Voter()) || !replicates(follower, record.Term) || !sameRows(follower, leader) {
		return false
	}
	executed := follower.Server.Executed
	// The clone account must have reached the donor, and the leader must still have the binlogs that the donor lacks.
	return !executed.IsEmpty() && executed.Contains(leader.Server.Purged) &&
		// A clone gets its donor's errant GTIDs without their binlogs, so it could never show that they are harmless.
		leader.Server.Executed.Contains(record.Lineage.Errant(executed))
}

// awaitLeader says that a member cannot be cloned because no leader serves.
func (j *joiner) awaitLeader(record protocol.Record) Wait {
	if j.self.pool == "" && j.recovery.allBlank(record) {
		return waitf("every member's volume is new, but the Lease records earlier data. Bring the old volumes back, " +
			"or ask for force-leader to start again with an empty database").needsAdministrator(protocol.ReasonQuorumLost)
	}
	wait := waitf("has no data, and waits for a leader to clone from")
	if j.self.pool == "" {
		wait.Needs = record.VoterPods()
	}
	return wait
}
