package mysqlcluster

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/version"
)

// choice is the image that a component is to run. If the spec asks for another, the rest says why it is not that.
type choice struct {
	image string
	why   string
	held  v1alpha1.HeldImage
}

func holdOlder(image string, older v1alpha1.HeldImage) choice {
	return choice{image: image, held: older, why: fmt.Sprintf(
		"%s is held, because it is older than what runs. Put %s in the spec, or set spec.upgradeOptions.allowDowngrade", older.Image, image)}
}

func holdRejected(image string, rejected v1alpha1.RejectedImage) choice {
	return choice{image: image, why: fmt.Sprintf("%s was rejected: %s", rejected.Image, rejected.Reason)}
}

// chooseMysql never goes back in version by itself, except that a trial can be given up while data is left that it has not run on.
// It gives no image to a new cluster that waits for the version job.
func (c *Cluster) chooseMysql(h history) choice {
	asked := c.asked(mysqlComponent, c.Spec.MysqlOpts.Image)
	if !h.hasData() {
		if asked == "" && c.needsFirstImage() {
			return choice{}
		}
		return choice{image: cmp.Or(asked, c.defaultImage())}
	}
	// On kept volumes the members start as they stopped, so that an upgrade has its check and its canary.
	if asked == "" || asked == h.stable.image || c.last.MysqlImage == "" {
		return choice{image: h.stable.image}
	}
	if rejected, ok := c.rejection(asked); ok {
		return holdRejected(h.stable.image, rejected)
	}
	current := h.stable.image
	if c.last.Proven != "" && !c.isRejected(c.last.MysqlImage) {
		current = c.last.MysqlImage
	}
	if c.replicas() == 0 {
		current = h.stable.image // or every member would start on the one on trial
	}
	if older, ok := c.olderMysql(asked, h); ok && asked != current && !c.Spec.UpgradeOptions.AllowDowngrade {
		return holdOlder(current, older)
	}
	switch {
	case c.replicas() == 0:
		return choice{image: current, why: asked + " is rolled out once the cluster runs again, so that it has a canary"}
	case asked != c.Spec.MysqlOpts.Image:
		return choice{image: asked, why: "the version job's upgrade to " + asked + " goes on. To stop it, set spec.upgradeOptions.apply to disabled"}
	}
	return choice{image: asked}
}

// olderMysql avoids a check where it can, so that the cluster stays Ready when Git puts its image back.
func (c *Cluster) olderMysql(image string, h history) (v1alpha1.HeldImage, bool) {
	older := v1alpha1.HeldImage{Image: image}
	if stored := c.storedComponent(mysqlComponent).Held; stored.Image == image {
		older = stored
	}
	if check, ok := c.checkResult(image); ok && check.Version != "" {
		older.Version = clip.Plain(check.Version, maxWordBytes)
	}
	if found, err := version.Parse(older.Version); err == nil {
		return older, found.Compare(h.newest) < 0
	}
	// A tag is believed only where the running image shows that tags are versions.
	stableTag, _ := version.TagVersion(h.stable.image)
	_, isExact := version.TagVersion(image)
	return older, c.superseded(mysqlComponent, image, h.stable.image) ||
		isExact && stableTag == h.stable.version && version.OlderImage(image, h.stable.image)
}

func (c *Cluster) chooseSidecar(sidecar corev1.Container) choice {
	if !c.tracks(sidecar.Name) {
		return choice{image: sidecar.Image}
	}
	return c.chooseCompanion(sidecar.Name, c.asked(sidecar.Name, sidecar.Image))
}

// chooseCompanion compares with what every pod has run, so that an image that never worked can be taken back.
func (c *Cluster) chooseCompanion(component, asked string) choice {
	proven := c.last.Sidecars[component]
	rejected, isRejected := c.rejection(asked)
	switch {
	case proven == "" || asked == proven:
		return choice{image: asked}
	case isRejected:
		return holdRejected(proven, rejected)
	case !c.Spec.UpgradeOptions.AllowDowngrade && (version.OlderImage(asked, proven) || c.superseded(component, asked, proven)):
		return holdOlder(proven, v1alpha1.HeldImage{Image: asked})
	}
	return choice{image: asked}
}

// asked returns the spec's image, or the version job's target while that is on its way: Git may undo the patch at once.
func (c *Cluster) asked(component, inSpec string) string {
	target, ok := c.activeTarget(component)
	if ok && inSpec == target.From && c.apply().Enabled() && !c.Spec.UpgradeOptions.AllowDowngrade {
		return target.Image
	}
	return inSpec
}

// superseded reports whether the version job itself moved a component from the one image to the other.
func (c *Cluster) superseded(component, image, by string) bool {
	target := c.target(component)
	return target.From == image && target.Image == by
}
