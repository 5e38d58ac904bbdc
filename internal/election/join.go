package election

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// prepareVolume brings a member with no data to a running, blank server, and one with a whole clone to a member. Neither
// needs a record in the Lease. It never touches data that is not the cluster's.
func (s Snapshot) prepareVolume() Action {
	data := s.Volume.Data
	switch {
	case data == Unrecognized:
		return waitf("its volume holds files that this operator did not make. " +
			"Nothing was changed; move them away, or delete the claim and the pod").stalled(protocol.ReasonForeignVolume)
	case s.foreignVolume():
		return waitf("its volume holds the data of history %s, and the cluster's is %s. Nothing was changed; "+
			"delete the claim and the pod to have it cloned", s.record().History, s.Lease.Record.History).
			stalled(protocol.ReasonForeignVolume)
	case data == Member:
		return nil
	case s.Process == Busy:
		return Wait{}
	case data == NoData && s.Process == Up:
		return Kill{Why: "its data was given up"}
	case data == NoData:
		return Initialize{}
	case data == Cloning && (s.Process == Stopped || s.leaseLost()):
		return StoreVolume{Volume: s.Volume.Cleared(), Why: "a clone did not finish"}
	case s.Process == Stopped && s.Unstartable && (s.Lease.Record == nil || !s.Lease.Record.HasVoter(s.voter())):
		return StoreVolume{Volume: s.Volume.Cleared(), Why: "it answers for no write, and a newer image may have made it"}
	case s.Process == Stopped:
		return Start{}
	case data == Cloned:
		return FinishClone{}
	default:
		return nil
	}
}

// join clones a blank member into a cluster that has a record.
func (s Snapshot) join() Action {
	if s.Volume.Data == Member {
		return nil
	}
	donor, why := s.donor()
	switch {
	case donor == "" && s.Volume.Data == Cloning:
		return StoreVolume{Volume: s.Volume.Cleared(), Why: "there is no donor any more"}
	case donor == "":
		return why
	case s.Volume.Data == Blank:
		volume := s.Volume
		volume.Data, volume.VoterID = Cloning, ""
		return StoreVolume{Volume: volume, Why: "cloning from " + donor}
	default:
		return Clone{Donor: donor, Record: *s.Lease.Record, Losses: s.peer(donor).Status.Losses}
	}
}

// donor picks a healthy member that this one can clone from: a follower if there is one, to spare the leader.
func (s Snapshot) donor() (string, Wait) {
	record := *s.Lease.Record
	leader, ok := s.ServingLeader()
	if !ok || !leader.Server.Leading.Provisioned {
		return "", s.awaitLeaderEmpty(record)
	}
	if !foreignGTIDs(leader).IsEmpty() {
		return "", waitf("waits to be cloned until the transactions from elsewhere on %s are dealt with", leader.Pod)
	}
	healthy := slices.DeleteFunc(s.present(), func(peer protocol.Status) bool {
		return !record.HasVoter(peer.Voter()) || !replicates(peer, record.Term) || !sameRows(peer, leader) ||
			// The clone account must have reached it, and the leader must still have the binlogs that follow.
			peer.Server.Executed.IsEmpty() || !peer.Server.Executed.Contains(leader.Server.Purged)
	})
	slices.SortStableFunc(healthy, func(a, b protocol.Status) int {
		return cmp.Compare(a.Server.Backlog().Count(), b.Server.Backlog().Count())
	})
	mine := versionOf(&s.Mysqld.Server)
	for _, peer := range append(healthy, leader) {
		if mine.CanClone(versionOf(peer.Server)) {
			return peer.Pod, Wait{}
		}
	}
	return "", waitf("runs MySQL %s, which cannot clone from the %s of %s. It joins once a member runs a release that it can",
		mine, versionOf(leader.Server), leader.Pod)
}

// awaitLeaderEmpty explains why a member with no data cannot be cloned yet.
func (s Snapshot) awaitLeaderEmpty(record protocol.Record) Wait {
	if s.allBlank(record) {
		return waitf("every member's volume is new, but the Lease records earlier data. Bring the old volumes back, " +
			"or ask for force-leader to start again with an empty database").stalled(protocol.ReasonQuorumLost)
	}
	wait := waitf("has no data, and waits for a leader to clone from")
	wait.Needs = record.VoterPods()
	return wait
}

// replicates reports whether a member is a working follower in this term.
func replicates(member protocol.Status, term uint64) bool {
	return follows(member.Server, term) && member.Server.Following.Connected && member.Server.Applying &&
		member.Server.ApplierError == "" && member.NeedsRebuild == "" && !member.Stopping
}

// versionOf takes a version that cannot be read for the oldest.
func versionOf(server *protocol.Server) version.Version {
	parsed, _ := version.Parse(server.Version)
	return parsed
}
