package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// nextRevision returns the record that follows this one. The caller may change its voters and its outcomes.
func nextRevision(record protocol.Record) protocol.Record {
	record.Revision++
	record.Voters = slices.Clone(record.Voters)
	record.Outcomes = slices.Clone(record.Outcomes)
	return record
}

// nextTerm returns the record that opens the next election: it has a new term and no leader.
func nextTerm(record protocol.Record, cause string) protocol.Record {
	record = nextRevision(record)
	record.Term++
	record.Leader = ""
	record.Election = protocol.Election{Cause: cause}
	return record
}

// withOutcome replaces the outcome of the same type, in a record that nextRevision or nextTerm returned.
func withOutcome(record protocol.Record, outcome protocol.Outcome) protocol.Record {
	record.Outcomes = slices.DeleteFunc(record.Outcomes, func(old protocol.Outcome) bool { return old.Type == outcome.Type })
	record.Outcomes = append(record.Outcomes, outcome)
	return record
}

func openElection(record protocol.Record, cause string) Action {
	return UpdateRecord{Record: nextTerm(record, cause), Why: "opening an election: " + cause}
}
