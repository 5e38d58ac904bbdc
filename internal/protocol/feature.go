package protocol

import "slices"

// Feature is behaviour that works only if every member's agent takes part. An agent lists those that it knows in its
// Report, and the operator lists in the Settings those that all members know. Only those are switched on.
type Feature string

// The features. The first release knows none.
const (
	// LeaderLease has a leader close its clients before its followers can replace it.
	LeaderLease Feature = "LeaderLease"
	// CoverErrant has the leader adopt a follower's errant transaction that changed no data.
	CoverErrant Feature = "CoverErrant"
	// MaxBacklog, HandoverWait and MinCopies put the Settings of the same names into effect.
	MaxBacklog   Feature = "MaxBacklog"
	HandoverWait Feature = "HandoverWait"
	MinCopies    Feature = "MinCopies"
)

// KnownFeatures returns those of this release.
func KnownFeatures() []Feature {
	return []Feature{LeaderLease, CoverErrant, MaxBacklog, HandoverWait, MinCopies}
}

// Enables reports whether a feature is switched on.
func (s Settings) Enables(feature Feature) bool { return slices.Contains(s.Features, feature) }
