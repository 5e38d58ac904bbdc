package mysqlcluster

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

// AnyMember in a request for a switchover leaves the choice to the leader.
const AnyMember = "any"

// The requests that the operator carries out itself.
const (
	RestartRequest      = "restart"
	CheckVersionRequest = "check-version"
)

const (
	maxRequestBytes = 256
	notTakenUp      = "waiting for the members to take it up"
)

var agentRequests = []string{string(protocol.Switchover), string(protocol.Rebuild), string(protocol.ForceLeader)}

// requests returns the newest request of each type, as far as it has come.
//
// The status is the only memory of what was done: the ConfigMap and the Lease may be deleted and made again.
func (c *Cluster) requests() []v1alpha1.RequestStatus {
	var requests []v1alpha1.RequestStatus
	for _, kind := range append(slices.Clone(agentRequests), RestartRequest, CheckVersionRequest) {
		request := c.newestRequest(kind)
		if isOpen(request) {
			request.State, request.Message = c.progressOf(request)
		}
		if c.requestValue(kind) == "" && request.State == v1alpha1.RequestPending {
			request.State, request.Message = v1alpha1.RequestFailed, "withdrawn: the annotation was removed"
		}
		if request.Type != "" {
			requests = append(requests, request)
		}
	}
	return requests
}

func (c *Cluster) requestValue(kind string) string {
	return clip.Plain(c.Annotations[keyPrefix+kind], maxRequestBytes)
}

// newestRequest returns the stored request, unless the annotation has a new value.
func (c *Cluster) newestRequest(kind string) v1alpha1.RequestStatus {
	last := c.lastRequest(kind)
	if value := c.requestValue(kind); value != "" && value != last.Value {
		return c.newRequest(kind, value, last.ID)
	}
	return last
}

func (c *Cluster) progressOf(request v1alpha1.RequestStatus) (v1alpha1.RequestState, string) {
	switch request.Type {
	case RestartRequest:
		return c.restartProgress(request)
	case CheckVersionRequest:
		if why := c.whyNoVersionJob(); why != "" {
			return v1alpha1.RequestSucceeded, "rejected images are forgotten; no service is asked, because " + why
		}
		return v1alpha1.RequestPending, "waiting for the version job, which runs once the cluster is ready"
	}
	if outcome, ok := c.record.Outcome(protocol.RequestType(request.Type)); ok && outcome.ID == request.ID {
		return v1alpha1.RequestState(outcome.State), clip.Plain(outcome.Message, maxMessageBytes)
	}
	// A switchover stays pending for as long as the leader waits to hand over.
	if request.Type == string(protocol.Switchover) && request.State == v1alpha1.RequestPending {
		return request.State, notTakenUp + c.leaderSays()
	}
	return request.State, request.Message
}

func (c *Cluster) restartProgress(request v1alpha1.RequestStatus) (v1alpha1.RequestState, string) {
	_, unready := c.members.find(not(member.ready))
	switch {
	case c.last.Restart != request.ID:
		return v1alpha1.RequestPending, "waiting for the rollout to begin"
	case unready || c.NextStep() != (Step{}):
		return v1alpha1.RequestRunning, "the pods are being replaced"
	}
	return v1alpha1.RequestSucceeded, "every pod was replaced"
}

// restartID returns the request that the pods are to be newer than.
func (c *Cluster) restartID() string {
	request := c.newestRequest(RestartRequest)
	switch request.State {
	case v1alpha1.RequestRunning, v1alpha1.RequestSucceeded:
		return request.ID
	case v1alpha1.RequestPending:
		if c.requestValue(RestartRequest) != "" {
			return request.ID
		}
	}
	return c.last.Restart
}

func (c *Cluster) lastRequest(kind string) v1alpha1.RequestStatus {
	for _, request := range c.Status.Requests {
		if request.Type == kind {
			return request
		}
	}
	return v1alpha1.RequestStatus{}
}

func (c *Cluster) newRequest(kind, value, previousID string) v1alpha1.RequestStatus {
	// The ID is the same if the status is lost before it is stored, yet new if an earlier value comes back.
	request := v1alpha1.RequestStatus{Type: kind, Value: value, ID: digest(string(c.UID), kind, value, previousID)}
	pods, target := c.Names().AllPods()[:c.pods], requestTarget(value)
	if kind == string(protocol.Switchover) {
		pods = append(pods, AnyMember)
	}
	request.State = v1alpha1.RequestFailed
	switch {
	case c.Status.ObservedGeneration < 1:
		request.State, request.Message = v1alpha1.RequestIgnored, "it was there when the cluster was created"
	case len(value) > maxRequestBytes:
		request.Message = fmt.Sprintf("the value is longer than %d bytes", maxRequestBytes)
	case c.pods == 0 && kind != CheckVersionRequest:
		request.Message = "the cluster is stopped"
	case kind == RestartRequest && c.Spec.UpdateStrategy == v1alpha1.OnDelete:
		request.Message = "spec.updateStrategy is OnDelete: delete the pods yourself, the leader last"
	case slices.Contains(agentRequests, kind) && !slices.Contains(pods, target):
		request.Message = fmt.Sprintf("%q names no member: use one of %s", target, strings.Join(pods, ", "))
	default:
		request.State, request.Message = v1alpha1.RequestPending, notTakenUp
	}
	return request
}

// openRequests returns those that the agents have yet to finish.
func (c *Cluster) openRequests() []protocol.Request {
	var open []protocol.Request
	for _, request := range c.requests() {
		if !isOpen(request) || !slices.Contains(agentRequests, request.Type) {
			continue
		}
		pod := requestTarget(request.Value)
		if pod == AnyMember {
			pod = ""
		}
		open = append(open, protocol.Request{Type: protocol.RequestType(request.Type), ID: request.ID, Pod: pod})
	}
	return open
}

func isOpen(request v1alpha1.RequestStatus) bool {
	return request.State == v1alpha1.RequestPending || request.State == v1alpha1.RequestRunning
}

func requestTarget(value string) string {
	target, _, _ := strings.Cut(value, "@")
	return target
}

// digest returns a short name for a sequence of strings.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
