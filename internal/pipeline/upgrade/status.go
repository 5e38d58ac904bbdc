package upgrade

import (
	"fmt"
	"slices"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/requests"
)

// maxRejected is how many rejected images the status keeps. The oldest is forgotten first.
const maxRejected = 16

// Status returns the next status.upgrade: the version check's own account, with what the rollout has learnt since.
// A new check-version request forgets the earlier rejections, and a ready cluster ends the active targets.
func (p *Plan) Status(asked requests.Requests, rejections []v1alpha1.RejectedImage, clusterIsReady bool) v1alpha1.UpgradeStatus {
	next := *p.cluster.Status.Upgrade.DeepCopy()
	if asked.JustAsked(requests.CheckVersion) {
		next.Rejected = nil
		next.Targets = slices.DeleteFunc(next.Targets, func(t v1alpha1.UpgradeTarget) bool { return !p.Recorded.isMovingTo(t.Component, t.Image) })
	}
	for _, rejected := range rejections {
		next.Rejected = append(next.Rejected[max(len(next.Rejected)+1-maxRejected, 0):], rejected)
		next.Message = fmt.Sprintf("%s was rejected: %s", rejected.Image, rejected.Reason)
	}
	if clusterIsReady && len(p.Reverts()) == 0 {
		for i := range next.Targets {
			next.Targets[i].Active = false
		}
	}
	return next
}
