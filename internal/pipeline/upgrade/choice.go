package upgrade

import (
	"cmp"
	"fmt"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/history"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/version"
)

// Choice is the image that a component is to run. If the spec names another, the other fields say why that is not used.
type Choice struct {
	Image string
	Why   string
	// Held is the spec's image, if it is held back because it is older than what runs.
	Held v1alpha1.HeldImage
}

func holdOlder(image string, older v1alpha1.HeldImage) Choice {
	return Choice{Image: image, Held: older, Why: fmt.Sprintf(
		"%s is held, because it is older than what runs. Put %s in the spec, or set spec.upgradeOptions.allowDowngrade", older.Image, image)}
}

func holdRejected(image string, rejected v1alpha1.RejectedImage) Choice {
	return Choice{Image: image, Why: fmt.Sprintf("%s was rejected: %s", rejected.Image, rejected.Reason)}
}

// chooser picks the image of each component.
//
// It never goes back in version unless spec.upgradeOptions.allowDowngrade is set. That is what lets automatic upgrades
// work with GitOps. For example, the version check patches the spec from 8.4.0 to 8.4.2, and Argo CD puts 8.4.0 back a
// minute later. The upgrade goes on to 8.4.2, and from then on the spec's 8.4.0 is held as older.
type chooser struct {
	cluster  *observed.Cluster
	top      *topology.Topology
	data     history.History
	recorded Recorded
	check    checkJob
}

func (c chooser) defaultImage() string {
	return cmp.Or(c.top.Applied.DefaultImage, c.cluster.Defaults.MysqlImage)
}

// mysql chooses no image for a new cluster that waits for the version check. It may return to the stable image
// without allowDowngrade, because that is the image of data that no canary has opened.
func (c chooser) mysql() Choice {
	spec, last, stable := c.cluster.Spec, c.top.Applied, c.data.Stable.Image
	asked := c.asked(topology.MysqlComponent, spec.MysqlOpts.Image)
	switch {
	case !c.data.HasData() && asked == "" && c.needsFirstImage():
		return Choice{}
	case !c.data.HasData():
		return Choice{Image: cmp.Or(asked, c.defaultImage())}
	case asked == "" || asked == stable:
		return Choice{Image: stable}
	case !last.Exists():
		// A new cluster on kept PVCs starts as the old one stopped, so that an upgrade then has its check and its canary.
		return Choice{Image: stable}
	}
	if rejected, ok := c.recorded.rejection(asked); ok {
		return holdRejected(stable, rejected)
	}
	// A stopped cluster goes back to the stable image, or every member would start on the canary's.
	current, stopped := stable, c.cluster.Replicas() == 0
	if last.CanRollBack() && !c.recorded.IsRejected(last.MysqlImage) && !stopped {
		current = last.MysqlImage
	}
	older, isOlder := c.olderMysql(asked)
	switch {
	case isOlder && asked != current && !spec.UpgradeOptions.AllowDowngrade:
		return holdOlder(current, older)
	case stopped:
		return Choice{Image: current, Why: asked + " is rolled out once the cluster runs again, so that it has a canary"}
	case asked != spec.MysqlOpts.Image:
		return Choice{Image: asked, Why: "the version job's upgrade to " + asked + " goes on. To stop it, set spec.upgradeOptions.apply to disabled"}
	}
	return Choice{Image: asked}
}

// needsFirstImage reports whether a new cluster must wait for the version check. If the service gives no image, the
// default will do, unless spec.upgradeOptions.apply names another release: the data could not go back to that later.
func (c chooser) needsFirstImage() bool {
	policy := c.cluster.UpgradePolicy()
	if !policy.Enabled() || c.top.Applied.Exists() {
		return false
	}
	fallback, _ := version.TagVersion(c.cluster.Defaults.MysqlImage)
	series, namesSeries := policy.Series()
	exact, err := version.Parse(c.cluster.Spec.UpgradeOptions.Apply)
	namesOtherRelease := namesSeries && series != fallback.Series() || err == nil && exact != fallback
	return c.cluster.Status.Upgrade.LastCheckTime.IsZero() || namesOtherRelease
}

// olderMysql reports whether an image is older than what has run on the data. It uses what is known without a check
// Job where it can, so that the cluster stays Ready when Git puts its old image back.
func (c chooser) olderMysql(image string) (v1alpha1.HeldImage, bool) {
	held := v1alpha1.HeldImage{Image: image}
	if stored := c.recorded.component(topology.MysqlComponent).Held; stored.Image == image {
		held = stored
	}
	if result, ok := c.check.result(image); ok && result.Version != "" {
		held.Version = condition.Word(result.Version)
	}
	if found, err := version.Parse(held.Version); err == nil {
		return held, found.Compare(c.data.Newest) < 0
	}
	// A tag is taken for a MySQL version only if the stable image's tag is the version that it reported.
	stable := c.data.Stable
	stableTag, _ := version.TagVersion(stable.Image)
	_, tagIsVersion := version.TagVersion(image)
	return held, c.recorded.superseded(topology.MysqlComponent, image, stable.Image) ||
		tagIsVersion && stableTag == stable.Version && version.OlderImage(image, stable.Image)
}

// deployment keeps the last known good image if the spec names none, so that a new operator's default restarts nothing.
func (c chooser) deployment(d topology.Deployment) Choice {
	asked := cmp.Or(c.asked(d.Component, d.SpecImage), c.top.Applied.KnownGoodImages[d.Component], d.DefaultImage)
	return c.companion(d.Component, asked)
}

// companion chooses for a sidecar or a Deployment. It compares with the last known good image and not with the
// template's, so that an image that never worked can be replaced by an older one.
func (c chooser) companion(component, asked string) Choice {
	knownGood := c.top.Applied.KnownGoodImages[component]
	rejected, isRejected := c.recorded.rejection(asked)
	isOlder := version.OlderImage(asked, knownGood) || c.recorded.superseded(component, asked, knownGood)
	switch {
	case knownGood == "" || asked == knownGood:
		return Choice{Image: asked}
	case isRejected:
		return holdRejected(knownGood, rejected)
	case isOlder && !c.cluster.Spec.UpgradeOptions.AllowDowngrade:
		return holdOlder(knownGood, v1alpha1.HeldImage{Image: asked})
	}
	return Choice{Image: asked}
}

// asked returns the spec's image. If the spec has gone back to the image that an automatic upgrade is moving away
// from, it returns that upgrade's target instead.
func (c chooser) asked(component, inSpec string) string {
	target, ok := c.recorded.activeTarget(component)
	if ok && inSpec == target.From && c.cluster.UpgradePolicy().Enabled() && !c.cluster.Spec.UpgradeOptions.AllowDowngrade {
		return target.Image
	}
	return inSpec
}
