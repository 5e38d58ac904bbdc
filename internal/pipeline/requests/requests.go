// Package requests reads the one-off operations that an administrator asks for with annotations, such as
// mysql.risso.dev/switchover=any, and follows each until it has ended.
//
// A request runs once for each new value of its annotation. The cluster's status is the only memory of what was done,
// because the ConfigMap and the Lease may be deleted and created again. For example, after rebuild=db-mysql-2 has
// succeeded, the annotation stays and nothing more happens. To rebuild again, set db-mysql-2@2: the text after @ is
// there only to make the value new.
package requests

import (
	"fmt"
	"slices"
	"strings"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// The types of request that the operator carries out itself.
const (
	Restart      = "restart"
	CheckVersion = "check-version"
)

// ReleaseEvents is the request to let the scheduled events run that a restore has held.
const ReleaseEvents = "release-events"

// ForcePromote is the request to open a standby, whatever may be lost. Its value is any text, and names no member.
const ForcePromote = string(protocol.ForcePromote)

// AnyMember as the value of a switchover lets the leader choose its successor.
const AnyMember = "any"

const (
	maxValueBytes = 256
	notTakenUp    = "waiting for the members to take it up"
)

// agentTypes are the types of request that the agents carry out.
var agentTypes = []string{string(protocol.Switchover), string(protocol.Rebuild), string(protocol.ForceLeader), ForcePromote}

// Requests is the requests of one cluster.
type Requests struct {
	cluster *observed.Cluster
	top     *topology.Topology
}

// New returns the cluster's requests.
func New(cluster *observed.Cluster, top *topology.Topology) Requests {
	return Requests{cluster: cluster, top: top}
}

// IsOpen reports whether a request has yet to end.
func IsOpen(request v1alpha1.RequestStatus) bool {
	return request.State == v1alpha1.RequestPending || request.State == v1alpha1.RequestRunning
}

// Stored returns the request of this type in the stored status, or the zero request.
func (r Requests) Stored(requestType string) v1alpha1.RequestStatus {
	for _, request := range r.cluster.Status.Requests {
		if request.Type == requestType {
			return request
		}
	}
	return v1alpha1.RequestStatus{}
}

// JustAsked reports whether there is an open request of this type that the stored status does not have yet.
func (r Requests) JustAsked(requestType string) bool {
	request := r.newest(requestType)
	return IsOpen(request) && request.ID != r.Stored(requestType).ID
}

// RestartID identifies the newest restart that was accepted. It goes into the pod template, so that a new one makes
// every pod outdated.
func (r Requests) RestartID() string {
	request := r.newest(Restart)
	switch request.State {
	case v1alpha1.RequestRunning, v1alpha1.RequestSucceeded:
		return request.ID
	case v1alpha1.RequestPending:
		if r.annotation(Restart) != "" {
			return request.ID
		}
	}
	return r.top.Applied.RestartID
}

// ForAgents returns the requests that the agents have yet to finish.
func (r Requests) ForAgents() []protocol.Request {
	var open []protocol.Request
	for _, requestType := range agentTypes {
		request := r.advance(requestType, r.agentProgress)
		if !IsOpen(request) {
			continue
		}
		pod := memberIn(request.Value)
		if pod == AnyMember || requestType == ForcePromote {
			pod = ""
		}
		open = append(open, protocol.Request{Type: protocol.RequestType(request.Type), ID: request.ID, Pod: pod})
	}
	return open
}

func (r Requests) annotation(requestType string) string {
	return clip.Plain(r.cluster.Annotations[names.KeyPrefix+requestType], maxValueBytes)
}

// newest returns the stored request, unless the annotation has a new value.
func (r Requests) newest(requestType string) v1alpha1.RequestStatus {
	stored := r.Stored(requestType)
	if value := r.annotation(requestType); value != "" && value != stored.Value {
		return r.admit(requestType, value, stored.ID)
	}
	return stored
}

// admit returns a new request, which is Pending if it can be carried out.
func (r Requests) admit(requestType, value, previousID string) v1alpha1.RequestStatus {
	// The ID is the same if the status is lost before it is stored, yet new if an earlier value comes back.
	id := names.Digest(string(r.cluster.UID), requestType, value, previousID)
	request := v1alpha1.RequestStatus{Type: requestType, Value: value, ID: id, State: v1alpha1.RequestFailed}
	members := r.cluster.Names().AllPods()[:r.top.Pods]
	if requestType == string(protocol.Switchover) {
		members = append(members, AnyMember)
	}
	switch {
	case r.cluster.Status.ObservedGeneration < 1:
		request.State, request.Message = v1alpha1.RequestIgnored, "it was there when the cluster was created"
	case len(value) > maxValueBytes:
		request.Message = fmt.Sprintf("the value is longer than %d bytes", maxValueBytes)
	case r.top.Pods == 0 && requestType != CheckVersion:
		request.Message = "the cluster is stopped"
	case requestType == Restart && r.cluster.Spec.UpdateStrategy == v1alpha1.OnDelete:
		request.Message = "spec.updateStrategy is OnDelete: delete the pods yourself, the leader last"
	case requestType == ForcePromote && r.cluster.Spec.Paused:
		request.Message = "the cluster is paused. Unset spec.paused, and ask again"
	case requestType == ForcePromote && r.top.Settings.Intent == protocol.Intent{}:
		request.Message = "the cluster is neither a standby nor read-only"
	case slices.Contains(agentTypes, requestType) && requestType != ForcePromote && !slices.Contains(members, memberIn(value)):
		request.Message = fmt.Sprintf("%q names no member: use one of %s", memberIn(value), strings.Join(members, ", "))
	default:
		request.State, request.Message = v1alpha1.RequestPending, notTakenUp
	}
	return request
}

func memberIn(value string) string {
	member, _, _ := strings.Cut(value, "@")
	return member
}
