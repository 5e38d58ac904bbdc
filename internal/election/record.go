package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// revised returns the record that follows this one, and shares nothing with it that a caller may change.
func revised(record protocol.Record) protocol.Record {
	record.Revision++
	record.Voters = slices.Clone(record.Voters)
	record.Outcomes = slices.Clone(record.Outcomes)
	return record
}

// opened returns the record that begins the next election.
func opened(record protocol.Record, cause string) protocol.Record {
	record = revised(record)
	record.Term++
	record.Leader = ""
	record.Election = protocol.Election{Cause: cause}
	return record
}

// withOutcome replaces the outcome of the same type, in a record that revised or opened returned.
func withOutcome(record protocol.Record, outcome protocol.Outcome) protocol.Record {
	record.Outcomes = slices.DeleteFunc(record.Outcomes, func(old protocol.Outcome) bool { return old.Type == outcome.Type })
	record.Outcomes = append(record.Outcomes, outcome)
	return record
}

func (s Snapshot) open(cause string) Action {
	return UpdateRecord{Record: opened(s.record(), cause), Why: "opening an election: " + cause}
}

// relax returns an action that lets more writes succeed, once no swap of this member's can still land. One that timed
// out might yet record stricter rules than the server would then enforce.
func (s Snapshot) relax(action Action) Action {
	if s.Lease.Own {
		return action
	}
	return UpdateRecord{Record: revised(s.record()), Why: "confirming the record"}
}
