package state

import (
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/gateway/wire"
)

// TrackEverything turns on the trackers that the gateway relies on.
const TrackEverything = "SET SESSION session_track_system_variables = '*', session_track_schema = ON, " +
	"session_track_state_change = ON, session_track_transaction_info = 'CHARACTERISTICS'"

// TrackerVariables returns the variables that TrackEverything sets.
func TrackerVariables() []string {
	return []string{"session_track_system_variables", "session_track_schema", "session_track_state_change", "session_track_transaction_info"}
}

func isTracker(name string) bool { return slices.Contains(TrackerVariables(), name) }

// Trackers says which reports a client would get if the gateway had not turned them all on.
type Trackers struct {
	variables           []string
	schema, stateChange bool
	transactionInfo     string
}

// Set takes in the value that the client has for one of TrackerVariables.
func (t *Trackers) Set(name, value string) {
	switch name {
	case "session_track_system_variables":
		t.variables = strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ' ' })
	case "session_track_schema":
		t.schema = value == "1"
	case "session_track_state_change":
		t.stateChange = value == "1"
	case "session_track_transaction_info":
		t.transactionInfo = value
	}
}

// Wants reports whether the client should see a report.
func (t *Trackers) Wants(change wire.Change) bool {
	switch change.Tracker {
	case wire.TrackVariable:
		return slices.ContainsFunc(t.variables, func(name string) bool { return name == "*" || name == string(change.Name) })
	case wire.TrackSchema:
		return t.schema
	case wire.TrackStateChange:
		return t.stateChange
	case wire.TrackCharacteristics:
		return t.transactionInfo == "CHARACTERISTICS"
	case wire.TrackTransaction:
		return t.transactionInfo == "CHARACTERISTICS" || t.transactionInfo == "STATE"
	default:
		return true
	}
}

// Select returns the query for some expressions and variables, whose answer no setting of the session can change.
func Select(expressions, variables []string) string {
	var columns []string
	for _, expression := range expressions {
		columns = append(columns, "CAST("+expression+" AS BINARY)")
	}
	for _, name := range variables {
		columns = append(columns, "CAST("+sessionVariable(name)+" AS BINARY)")
	}
	return "SELECT " + strings.Join(columns, ", ") + " LIMIT 1"
}
