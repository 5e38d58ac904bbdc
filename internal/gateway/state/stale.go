package state

import (
	"slices"

	"risso.dev/mysql-operator/internal/gateway/lexer"
)

// ReportCollation has the server report collation_connection, and changes nothing.
const ReportCollation = "SET SESSION collation_connection = @@SESSION.collation_connection"

// stale is what the client may have set without a report. The gateway asks for it before the next statement.
type stale struct {
	// collation is true after SET NAMES … COLLATE or SET CHARACTER SET, which report only the character sets.
	// ofResults is true if that statement has set character_set_results.
	collation, ofResults bool
	// variables are those of a SET that has changed the trackers, which keeps them from reporting that statement.
	variables []string
}

func (s *stale) begin(effects *lexer.Effects) {
	s.collation = s.collation || effects.Collates
	if slices.ContainsFunc(effects.Assigned, isTracker) {
		// SET NAMES is no assignment, so the lexer has not listed what it sets.
		s.variables = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.variables, effects.Assigned, Inherited()))))
	}
}

func (s *stale) observe(edit *settingsEdit, effects *lexer.Effects) {
	if _, setsResults := edit.variables["character_set_results"]; setsResults {
		s.ofResults = effects.Collates
	} else if _, collates := edit.variables["collation_connection"]; collates {
		edit.collatesResults, s.ofResults = s.ofResults, false
	}
}

// Stale reports whether a variable may have changed without a report.
func (s *State) Stale() bool { return s.stale.collation || len(s.stale.variables) > 0 }

// TakeStale returns what is stale. The caller must select the variables, pass them to ReadVariables, and then run
// TrackEverything. For the collation it must run ReportCollation.
func (s *State) TakeStale() (variables []string, collation bool) {
	variables, collation = s.stale.variables, s.stale.collation
	s.stale.variables, s.stale.collation = nil, false
	return variables, collation
}

// ReadVariables takes in values that the gateway has selected.
func (s *State) ReadVariables(names, values []string) {
	var edit settingsEdit
	for i, value := range values {
		switch name := names[i]; {
		case isTracker(name):
			s.Trackers.Set(name, value)
		case name != "character_set_results" || value != s.settings.variables[name]:
			s.noteVariable(&edit, name, value)
		}
	}
	s.apply(edit)
}
