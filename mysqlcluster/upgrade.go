package mysqlcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/version"
)

// ImagePatch sets one image of the spec, or unsets it.
type ImagePatch struct {
	// Path is a JSON pointer.
	Path  string
	Image string
}

// apply is disabled if it cannot be read, which the CRD does not admit.
func (c *Cluster) apply() version.Apply {
	apply, _ := version.ParseApply(c.Spec.UpgradeOptions.Apply)
	return apply
}

func (c *Cluster) whyNoVersionJob() string {
	switch {
	case !c.apply().Enabled():
		return "spec.upgradeOptions.apply is off"
	case c.Spec.UpdateStrategy == v1alpha1.OnDelete:
		return "spec.updateStrategy is OnDelete"
	}
	return ""
}

// HasVersionJob reports whether the spec asks for automatic upgrades.
func (c *Cluster) HasVersionJob() bool { return c.whyNoVersionJob() == "" }

// VersionService returns the endpoint to ask, and the components to ask it about.
func (c *Cluster) VersionService() (endpoint string, components []string) {
	for _, part := range c.components() {
		components = append(components, part.offeredAs)
	}
	return cmp.Or(c.Spec.UpgradeOptions.VersionServiceEndpoint, c.defaults.VersionService), components
}

// VersionCheckDue reports whether the schedule or a person has asked for a check that has not run.
func (c *Cluster) VersionCheckDue() bool {
	next := c.Status.Upgrade.NextCheckTime
	return c.HasVersionJob() && (!next.IsZero() && c.reached(next.Time) || isOpen(c.lastRequest(CheckVersionRequest)))
}

// VersionCheckObstacle says what a check that is due must wait for, if anything.
func (c *Cluster) VersionCheckObstacle() string {
	ready := c.storedCondition(v1alpha1.ConditionReady)
	switch {
	case c.Spec.Paused:
		return "the cluster is resumed"
	case c.replicas() == 0:
		return "the cluster runs"
	case ready.Status != metav1.ConditionTrue || ready.ObservedGeneration != c.Generation || Upgrading(c.MysqlCluster):
		return "the cluster is ready"
	case c.upgradeBackupAwaited() != "":
		return "the backup " + c.upgradeBackupAwaited() + " has ended"
	}
	return ""
}

// needsFirstImage reports whether a new cluster must wait for the version job. If the service gives nothing, the
// default will do, unless apply names another release: data cannot go back to that later.
func (c *Cluster) needsFirstImage() bool {
	if !c.apply().Enabled() || c.last.MysqlImage != "" {
		return false
	}
	fallback, _ := version.TagVersion(c.defaults.MysqlImage)
	series, namesSeries := c.apply().Series()
	exact, err := version.Parse(c.Spec.UpgradeOptions.Apply)
	return c.Status.Upgrade.LastCheckTime.IsZero() || namesSeries && series != fallback.Series() || err == nil && exact != fallback
}

// VersionCheck is what comes of asking the version service.
type VersionCheck struct {
	// Backup is to be taken first. Nothing else of this check counts then, and it is made again afterwards.
	Backup  *v1alpha1.MysqlBackup
	Patches []ImagePatch

	targets []v1alpha1.UpgradeTarget
	time    metav1.Time
	message string
	failed  bool
	// request is the ID of the check-version request that it answers.
	request string
}

// CheckVersions chooses among the service's offers, which failure may have left incomplete.
func (c *Cluster) CheckVersions(offers map[string][]version.Offer, failure error) VersionCheck {
	check := VersionCheck{time: metav1.NewTime(c.Observed.Time), failed: failure != nil, request: c.lastRequest(CheckVersionRequest).ID}
	var notes []string
	if failure != nil {
		notes = append(notes, "the version service failed: "+sentence(failure.Error()))
	}
	backup, noBackup := c.backupBeforeUpgrade()
	for _, part := range c.components() {
		if failure != nil && len(offers[part.offeredAs]) == 0 {
			continue
		}
		switch chosen := part.choose(offers[part.offeredAs]); {
		case chosen.Image == "" || chosen.Image == part.chosen.image:
			notes = append(notes, fmt.Sprintf("%s stays: %s", part.name, chosen.Why))
		case chosen.Image == c.target(part.name).Image && !c.AwaitsImage():
			notes = append(notes, fmt.Sprintf("%s stays: %s was applied once, and taken back", part.name, chosen.Image))
		case part.name == mysqlComponent && backup != nil:
			return VersionCheck{Backup: backup, time: check.time, request: check.request}
		case part.name == mysqlComponent && noBackup != "":
			check.failed, notes = true, append(notes, fmt.Sprintf("%s stays, although %s is offered: %s", part.name, chosen.Image, noBackup))
		default:
			notes = append(notes, fmt.Sprintf("%s moves to %s: %s", part.name, chosen.Image, chosen.Why))
			check.Patches = append(check.Patches, ImagePatch{Path: part.path, Image: chosen.Image})
			check.targets = append(check.targets, v1alpha1.UpgradeTarget{Component: part.name, From: part.inSpec, Image: chosen.Image, Active: true})
		}
	}
	check.message = clip.Plain(strings.Join(notes, "; "), maxMessageBytes)
	return check
}

// Refused returns the failed check that this one becomes if the API server refuses its backup or its patches.
func (v VersionCheck) Refused(refusal error) VersionCheck {
	return VersionCheck{time: v.time, request: v.request, failed: true, message: clip.Plain("nothing moves: "+refusal.Error(), maxMessageBytes)}
}

// Record notes the check in a status, which may be newer than the one that it began with.
func (v VersionCheck) Record(status *v1alpha1.MysqlClusterStatus) {
	upgrade := &status.Upgrade
	upgrade.LastCheckTime, upgrade.LastCheckFailed, upgrade.Message = v.time, v.failed, v.message
	for _, target := range v.targets {
		upgrade.Targets = append(slices.DeleteFunc(upgrade.Targets, func(t v1alpha1.UpgradeTarget) bool { return t.Component == target.Component }), target)
	}
	for i := range status.Requests {
		if request := &status.Requests[i]; request.ID == v.request && isOpen(*request) {
			request.State, request.Message = v1alpha1.RequestSucceeded, v.message
			if v.failed {
				request.State = v1alpha1.RequestFailed
			}
		}
	}
}

// Upgrading reports whether the version job has begun an upgrade that is still going on. Giving a new cluster its
// first image is none.
func Upgrading(object *v1alpha1.MysqlCluster) bool {
	return object.Status.Version != "" && !object.Spec.Paused && object.DeletionTimestamp == nil &&
		slices.ContainsFunc(object.Status.Upgrade.Targets, func(target v1alpha1.UpgradeTarget) bool { return target.Active })
}

// withoutLockout keeps the version job in its series while the step to the next would be refused.
func (c *Cluster) withoutLockout(chosen version.Choice, h history) version.Choice {
	to, err := version.Parse(chosen.Version)
	if chosen.Image == "" || !h.hasData() || err != nil || to.Series() == h.newest.Series() {
		return chosen
	}
	if why, _ := c.lockout(); why != "" {
		return version.Choice{Why: fmt.Sprintf("%s is of the next series, and %s", chosen.Version, why)}
	}
	return chosen
}

func (c *Cluster) target(component string) v1alpha1.UpgradeTarget {
	for _, target := range c.Status.Upgrade.Targets {
		if target.Component == component {
			return target
		}
	}
	return v1alpha1.UpgradeTarget{}
}

// activeTarget returns the image that the version job is moving a component to.
func (c *Cluster) activeTarget(component string) (v1alpha1.UpgradeTarget, bool) {
	target := c.target(component)
	return target, target.Active && !c.isRejected(target.Image)
}

func (c *Cluster) isActiveTarget(component, image string) bool {
	target, ok := c.activeTarget(component)
	return ok && target.Image == image
}

// upgradeStatus adds what the rollout has learnt to the version job's account.
func (c *Cluster) upgradeStatus(v verdict) v1alpha1.UpgradeStatus {
	upgrade := *c.Status.Upgrade.DeepCopy()
	if request := c.newestRequest(CheckVersionRequest); isOpen(request) && request.ID != c.lastRequest(CheckVersionRequest).ID {
		upgrade.Rejected = nil
		upgrade.Targets = slices.DeleteFunc(upgrade.Targets, func(t v1alpha1.UpgradeTarget) bool { return !c.isActiveTarget(t.Component, t.Image) })
	}
	for _, rejected := range c.newRejections() {
		upgrade.Rejected = append(upgrade.Rejected[max(len(upgrade.Rejected)+1-maxRejected, 0):], rejected)
		upgrade.Message = fmt.Sprintf("%s was rejected: %s", rejected.Image, rejected.Reason)
	}
	if v.ready && len(c.ImagesToRestore()) == 0 {
		for i := range upgrade.Targets {
			upgrade.Targets[i].Active = false
		}
	}
	return upgrade
}
