package election

import (
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/protocol"
)

// termLeap puts a record that was made without the Lease's help beyond any that was lost with the Lease. A member
// that is no voter may have saved one that the voters never saw.
const termLeap = 100

// repairLease gives an empty or outdated Lease a record: a new one if nobody has data, or else the members' newest.
// A leader serves on meanwhile, because nobody can depose it.
func (s Snapshot) repairLease() Action {
	switch {
	case !s.leaseLost():
		return nil
	case s.Lease.Version == "":
		return waitf("the Lease is missing. The operator creates it")
	case s.Volume.Record == nil:
		return s.found()
	default:
		return s.adopt()
	}
}

// found starts a history once every member has said that it is empty. All of them vote from the first write on.
func (s Snapshot) found() Action {
	voters, missing := s.founders()
	if len(missing) > 0 {
		return waitf("has no data, and waits to hear that %s has none either", strings.Join(missing, ", "))
	}
	for _, voter := range voters {
		if peer, ok := s.Heard(voter.Pod); ok && peer.LostLease != s.Lease.Version {
			return Wait{}
		}
	}
	if protocol.Ordinal(s.Pod) != 0 || len(voters) == 0 {
		return Wait{}
	}
	return UpdateRecord{Record: s.firstRecord(voters), Why: "founding the cluster"}
}

func (s Snapshot) firstRecord(voters []protocol.Voter) protocol.Record {
	return opened(protocol.Record{History: s.Nonce, Voters: voters, Acks: protocol.SettledAcks(len(voters))}, "the cluster is new")
}

// founders returns the blank members that the spec asks for, and the pods that have not said that they are blank.
func (s Snapshot) founders() (voters []protocol.Voter, missing []string) {
	if s.Volume.Data != Blank {
		return nil, []string{s.Pod}
	}
	voters = []protocol.Voter{s.voter()}
	for _, peer := range s.Peers {
		status, ok := s.Heard(peer.Pod)
		switch {
		case !ok || !status.Blank:
			missing = append(missing, peer.Pod)
		case !s.scaledIn(peer.Pod):
			voters = append(voters, status.Voter())
		}
	}
	if len(voters) < s.Settings.Replicas && len(missing) == 0 {
		missing = []string{"the other members"}
	}
	return voters, missing
}

// allBlank reports whether no member has data. A voter whose pod does not run may still have.
func (s Snapshot) allBlank(record protocol.Record) bool {
	_, missing := s.founders()
	return len(missing) == 0 && count(record.Voters, s.wiped) == len(record.Voters)
}

// adopt puts back the newest record once every voter that it names has seen the same loss. Any of them might have
// saved a newer one, and none can save another after it has seen the loss.
func (s Snapshot) adopt() Action {
	newest := s.newestRecord()
	absent := slices.DeleteFunc(slices.Clone(newest.Voters), func(voter protocol.Voter) bool {
		peer, ok := s.Heard(voter.Pod)
		return voter == s.voter() || ok && peer.Voter() == voter && peer.LostLease == s.Lease.Version
	})
	if len(absent) > 0 {
		return s.awaitVoters("the Lease has lost its record", newest, absent, len(absent))
	}
	record := opened(newest, "the record was recovered from the volumes")
	record.Term += termLeap
	return UpdateRecord{Record: record, Why: "adopting the members' record"}
}
