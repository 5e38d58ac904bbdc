package mysqlcluster

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// An image is rejected in the status first, and taken back by the next reconcile. So none is taken back without a record.

const (
	reasonImageRejected = "ImageRejected"
	maxRejected         = 16
)

func (c *Cluster) rejection(image string) (v1alpha1.RejectedImage, bool) {
	for _, rejected := range c.Status.Upgrade.Rejected {
		if rejected.Image == image {
			return rejected, true
		}
	}
	return v1alpha1.RejectedImage{}, false
}

func (c *Cluster) isRejected(image string) bool {
	_, ok := c.rejection(image)
	return ok
}

// newRejections returns the images that have just failed: any on a canary, and the version job's own choices wherever
// they fail, because no person is there to take those back.
func (c *Cluster) newRejections() []v1alpha1.RejectedImage {
	if !c.rollsOut() || c.specErr != nil {
		return nil
	}
	var rejected []v1alpha1.RejectedImage
	reject := func(image, reason string) {
		if !c.isRejected(image) && !slices.ContainsFunc(rejected, func(r v1alpha1.RejectedImage) bool { return r.Image == image }) {
			rejected = append(rejected, v1alpha1.RejectedImage{Image: image, Reason: sentence(reason), Time: metav1.NewTime(c.Observed.Time)})
		}
	}
	// With a newer spec on its way, the failure may be that of the my.cnf or the resources that it replaces.
	if why := c.canaryFailure(); why != "" && c.templateApplied() {
		reject(c.last.MysqlImage, why)
	}
	if image := c.release.mysql.image; c.isActiveTarget(mysqlComponent, image) && c.imageAtFault() {
		reject(image, c.release.refusal.Message)
	}
	for _, failure := range c.sidecarFailures() {
		if c.reached(failure.at) {
			reject(failure.image, failure.why)
		}
	}
	return rejected
}

// imageAtFault reports whether the check has failed, and nothing but the image is new.
func (c *Cluster) imageAtFault() bool {
	reasons := []string{reasonIllegalUpgrade, protocol.ReasonUnsupportedImage, protocol.ReasonInvalidConfig}
	if t := c.checkTrouble(c.release.mysql.image); t != nil && t.container == mysqlContainer {
		reasons = append(reasons, reasonImagePullFailed)
	}
	return c.release.refusal != nil && slices.Contains(reasons, c.release.refusal.Reason) &&
		c.config.hash() == c.last.Config && c.registry() == c.last.Registry
}

// sidecarFailure is a sidecar or a proxy that does not run on the version job's image, which is rejected if that lasts.
type sidecarFailure struct {
	image, why string
	at         time.Time
}

func (c *Cluster) sidecarFailures() []sidecarFailure {
	var failures []sidecarFailure
	for _, m := range c.members {
		if m.trouble == nil || !c.tracks(m.trouble.container) || !c.setObserved() || c.oldTemplate(m) {
			continue
		}
		target, ok := c.activeTarget(m.trouble.container)
		if ok && imageOf(c.last.Pod.Spec.Containers, target.Component) == c.resolve(target.Image) {
			failures = append(failures, sidecarFailure{target.Image, "on " + m.name + ", " + m.trouble.message, m.pod.CreationTimestamp.Add(patience)})
		}
	}
	target, ok := c.activeTarget(proxyComponent)
	for _, m := range c.proxies.filter(hasTrouble) {
		if ok && m.trouble.container == proxyContainer && m.image() == target.Image {
			at := slices.MaxFunc([]time.Time{m.pod.CreationTimestamp.Add(patience), m.trouble.stallsAt}, time.Time.Compare)
			failures = append(failures, sidecarFailure{target.Image, "on " + m.name + ", " + m.trouble.message, at})
		}
	}
	return failures
}

func (c *Cluster) sidecarDeadlines() []time.Time {
	var deadlines []time.Time
	for _, failure := range c.sidecarFailures() {
		deadlines = append(deadlines, failure.at)
	}
	return deadlines
}

// rejectedImageStall asks a person to mend a spec that names a rejected image. The version job mends its own.
func (c *Cluster) rejectedImageStall() *Stall {
	for _, part := range c.components() {
		if rejected, ok := c.rejection(part.inSpec); ok && part.chosen.image != part.inSpec && !c.restores(part) {
			return Stallf(reasonImageRejected, "%s was rejected: %s. The pods go back to %s. Put that in the spec, "+
				"or try again with the annotation %s.", rejected.Image, rejected.Reason, part.chosen.image, keyPrefix+CheckVersionRequest)
		}
	}
	return nil
}

func (c *Cluster) restores(part component) bool {
	target := c.target(part.name)
	return target.Active && part.inSpec == target.Image && c.isRejected(target.Image)
}

// ImagesToRestore returns the patches that take the version job's rejected choices out of the spec.
func (c *Cluster) ImagesToRestore() []ImagePatch {
	var patches []ImagePatch
	for _, part := range c.components() {
		if c.restores(part) {
			patches = append(patches, ImagePatch{Path: part.path, Image: c.target(part.name).From})
		}
	}
	return patches
}
