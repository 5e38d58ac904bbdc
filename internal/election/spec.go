package election

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// spec answers questions about what the cluster's spec asks for, from the settings that the operator last sent.
type spec struct{ protocol.Settings }

// scaledIn reports whether the spec no longer asks for this pod. With no replicas, the members are only paused.
func (s *spec) scaledIn(pod string) bool {
	return s.Replicas > 0 && protocol.Ordinal(pod) >= s.Replicas
}

func (s *spec) cordoned(pod string) bool { return slices.Contains(s.Cordoned, pod) }

// minAcks is the number of acknowledgements that spec.failover.minCopies asks for. It is enforced on the server alone,
// which may always be stricter than the record. So minCopies changes neither elections nor how voters are replaced.
func (s *spec) minAcks() int {
	if !s.Enables(protocol.MinCopies) {
		return 0
	}
	return max(s.MinCopies-1, 0)
}

// newRequest returns the request of this type, unless the record shows that a member has taken it up already.
func (s *spec) newRequest(kind protocol.RequestType, record protocol.Record) (protocol.Request, bool) {
	request, ok := s.Request(kind)
	outcome, _ := record.Outcome(kind)
	return request, ok && outcome.ID != request.ID
}

// newIntent returns the intent, if it is newer than the record's mode and asks for another.
func (s *spec) newIntent(record protocol.Record) (protocol.Intent, bool) {
	return s.Intent, s.Intent.Mode != record.Access.Mode && s.Intent.Edit.After(record.Access.Edit)
}

// compareAsLeaders sorts the better leader first. That is the one with the older MySQL, because a newer MySQL can follow
// it, and then the one whose pod is staying.
func (s *spec) compareAsLeaders(a, b protocol.Status) int {
	return cmp.Or(
		versionOf(a.Server).Compare(versionOf(b.Server)),
		favor(!s.scaledIn(a.Pod), !s.scaledIn(b.Pod)),
		favor(!s.cordoned(a.Pod), !s.cordoned(b.Pod)),
	)
}
