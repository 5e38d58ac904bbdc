package requests

import (
	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// progress returns the state and the message that an open request has now.
type progress func(v1alpha1.RequestStatus) (v1alpha1.RequestState, string)

// Statuses returns the newest request of each type, for the status. A restart has ended once rolloutDone is true.
func (r Requests) Statuses(rolloutDone bool) []v1alpha1.RequestStatus {
	var all []v1alpha1.RequestStatus
	for _, requestType := range agentTypes {
		all = append(all, r.advance(requestType, r.agentProgress))
	}
	all = append(all, r.advance(Restart, r.restartProgress(rolloutDone)), r.advance(CheckVersion, r.checkVersionProgress))
	all = append(all, r.advance(ReleaseEvents, r.releaseProgress))

	var asked []v1alpha1.RequestStatus
	for _, request := range all {
		if request.Type != "" {
			asked = append(asked, request)
		}
	}
	return asked
}

// advance returns the newest request of a type, as far as it has come.
func (r Requests) advance(requestType string, progressOf progress) v1alpha1.RequestStatus {
	request := r.newest(requestType)
	if IsOpen(request) {
		request.State, request.Message = progressOf(request)
	}
	if r.annotation(requestType) == "" && request.State == v1alpha1.RequestPending {
		request.State, request.Message = v1alpha1.RequestFailed, "withdrawn: the annotation was removed"
	}
	return request
}

// agentProgress reads the outcome that the agents have put into the record.
func (r Requests) agentProgress(request v1alpha1.RequestStatus) (v1alpha1.RequestState, string) {
	if outcome, ok := r.top.Record.Outcome(protocol.RequestType(request.Type)); ok && outcome.ID == request.ID {
		return v1alpha1.RequestState(outcome.State), condition.Message(outcome.Message)
	}
	// These stay pending for as long as the leader waits to hand over or to open, and the leader says what it waits for.
	if (request.Type == string(protocol.Switchover) || request.Type == ForcePromote) && request.State == v1alpha1.RequestPending {
		return request.State, notTakenUp + r.top.LeaderRemark()
	}
	return request.State, request.Message
}

func (r Requests) restartProgress(rolloutDone bool) progress {
	return func(request v1alpha1.RequestStatus) (v1alpha1.RequestState, string) {
		switch {
		case r.top.Applied.RestartID != request.ID:
			return v1alpha1.RequestPending, "waiting for the rollout to begin"
		case !rolloutDone || r.top.Members.Any(topology.Not(topology.Member.Ready)):
			return v1alpha1.RequestRunning, "the pods are being replaced"
		}
		return v1alpha1.RequestSucceeded, "every pod was replaced"
	}
}

// checkVersionProgress leaves the request open for the version check to end, unless the cluster has none.
func (r Requests) checkVersionProgress(v1alpha1.RequestStatus) (v1alpha1.RequestState, string) {
	if why := r.cluster.WhyNoVersionCheck(); why != "" {
		return v1alpha1.RequestSucceeded, "rejected images are forgotten; no service is asked, because " + why
	}
	return v1alpha1.RequestPending, "waiting for the version job, which runs once the cluster is ready"
}
