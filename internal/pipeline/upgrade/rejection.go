package upgrade

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/requests"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

// NewRejections returns the images that have just failed. These are any image that fails on a canary, and the version
// check's own choices wherever they fail, because nobody is watching who would revert those.
//
// An image is never rolled back without a record of why. One reconcile stores the rejection in the status, and only
// the next one reads it there and chooses the last known good image. If the operator stops in between, the next
// operator finds either the same failure or the rejection.
//
// templateApplied says whether the StatefulSet has the spec's template. While a newer spec is on its way, a canary's
// failure may be the fault of the my.cnf or the resources that the newer spec replaces.
func (p *Plan) NewRejections(templateApplied bool) []v1alpha1.RejectedImage {
	if !p.cluster.MayReplacePods() || !p.spec.Valid() {
		return nil
	}
	var rejected []v1alpha1.RejectedImage
	reject := func(image, why string) {
		isListed := slices.ContainsFunc(rejected, func(r v1alpha1.RejectedImage) bool { return r.Image == image })
		if !isListed && !p.Recorded.IsRejected(image) {
			rejected = append(rejected, v1alpha1.RejectedImage{Image: image, Reason: condition.Sentence(why), Time: metav1.NewTime(p.cluster.Time)})
		}
	}
	if why := p.Canary.Failure(); why != "" && templateApplied {
		reject(p.top.Applied.MysqlImage, why)
	}
	if p.Recorded.isMovingTo(topology.MysqlComponent, p.Target.Image) && p.imageFailedCheck() {
		reject(p.Target.Image, p.Gate.Blocked.Message)
	}
	for _, failure := range p.companionFailures() {
		if p.cluster.Reached(failure.rejectAt) {
			reject(failure.image, failure.why)
		}
	}
	return rejected
}

// imageFailedCheck reports whether the gate is blocked, and nothing but the image is new, so that the image is at fault.
func (p *Plan) imageFailedCheck() bool {
	reasons := []string{reasonIllegalUpgrade, protocol.ReasonUnsupportedImage, protocol.ReasonInvalidConfig}
	if issue := p.Gate.check.issue(p.Target.Image); issue != nil && issue.Container == names.MysqlContainer {
		reasons = append(reasons, podhealth.ReasonImagePullFailed)
	}
	return p.Gate.Blocked != nil && slices.Contains(reasons, p.Gate.Blocked.Reason) &&
		p.Target.ConfigHash == p.top.Applied.ConfigHash && p.cluster.Registry() == p.top.Applied.Registry
}

// companionFailure is a sidecar or a Deployment's pod that does not run on the image that the version check chose.
type companionFailure struct {
	image, why string
	// rejectAt is when the image is rejected, if the failure lasts.
	rejectAt time.Time
}

func (p *Plan) companionFailures() []companionFailure {
	var failures []companionFailure
	for _, m := range p.top.Members.Filter(member.HasPod, not(member.HasOldTemplate)) {
		if m.Issue == nil || !p.chooser.tracksSidecar(m.Issue.Container) || !p.cluster.RevisionKnown() {
			continue
		}
		target, ok := p.Recorded.activeTarget(m.Issue.Container)
		if ok && applied.ImageOf(p.top.Applied.Pod.Spec.Containers, target.Component) == p.cluster.WithRegistry(target.Image) {
			rejectAt := m.Pod.Object.CreationTimestamp.Add(podhealth.GracePeriod)
			failures = append(failures, companionFailure{target.Image, "on " + m.Name + ", " + m.Issue.Message, rejectAt})
		}
	}
	for _, d := range p.top.Deployments {
		target, ok := p.Recorded.activeTarget(d.Component)
		for _, pod := range d.PodsWithIssues() {
			if ok && pod.Issue.Container == d.Component && pod.Pod.Image() == target.Image {
				rejectAt := slices.MaxFunc([]time.Time{pod.Pod.Object.CreationTimestamp.Add(podhealth.GracePeriod), pod.Issue.GraceEnds}, time.Time.Compare)
				failures = append(failures, companionFailure{target.Image, "on " + pod.Name + ", " + pod.Issue.Message, rejectAt})
			}
		}
	}
	return failures
}

// Deadlines returns the moments at which the plan may change although no object does. Some may be zero or past.
func (p *Plan) Deadlines() []time.Time {
	deadlines := []time.Time{p.Canary.SoakEnd(), p.Gate.Recheck}
	for _, failure := range p.companionFailures() {
		deadlines = append(deadlines, failure.rejectAt)
	}
	return deadlines
}

// Reverts returns the patches that take the version check's rejected choices out of the spec again.
func (p *Plan) Reverts() []ImagePatch {
	var patches []ImagePatch
	for _, component := range p.Components {
		if p.needsRevert(component) {
			patches = append(patches, ImagePatch{Path: component.Path, Image: p.Recorded.Target(component.Name).From})
		}
	}
	return patches
}

func (p *Plan) needsRevert(component Component) bool {
	target := p.Recorded.Target(component.Name)
	return target.Active && component.InSpec == target.Image && p.Recorded.IsRejected(target.Image)
}

// RejectedInSpec asks the administrator to correct a spec in which they have named a rejected image. It is nil if
// there is none.
func (p *Plan) RejectedInSpec() *condition.Cause {
	for _, component := range p.Components {
		rejected, ok := p.Recorded.rejection(component.InSpec)
		if ok && component.Chosen.Image != component.InSpec && !p.needsRevert(component) {
			return condition.Causef(condition.ReasonImageRejected, "%s was rejected: %s. The pods go back to %s. Put that in the spec, "+
				"or try again with the annotation %s.", rejected.Image, rejected.Reason, component.Chosen.Image, names.KeyPrefix+requests.CheckVersion)
		}
	}
	return nil
}
