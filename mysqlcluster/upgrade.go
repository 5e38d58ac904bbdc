package mysqlcluster

import (
	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
	"risso.dev/mysql-operator/internal/pipeline/versioncheck"
	"risso.dev/mysql-operator/internal/version"
)

// ImagePatch sets one image of the spec. An empty Image removes the field.
type ImagePatch struct {
	// Path is a JSON pointer.
	Path  string
	Image string
}

func patchesOf(patches []upgrade.ImagePatch) (converted []ImagePatch) {
	for _, patch := range patches {
		converted = append(converted, ImagePatch(patch))
	}
	return converted
}

// ImagesToRestore returns the patches that take the version check's rejected choices out of the spec again.
func (c *Cluster) ImagesToRestore() []ImagePatch { return patchesOf(c.plan().Upgrade.Reverts()) }

// AwaitsImage reports whether the StatefulSet cannot be created yet, because the version check has to choose its image.
func (c *Cluster) AwaitsImage() bool { return c.plan().Upgrade.AwaitsImage }

// Upgrading reports whether the version check has begun an upgrade that is still going on.
func Upgrading(object *v1alpha1.MysqlCluster) bool { return upgrade.InProgress(object) }

// HasVersionJob reports whether the spec asks for automatic upgrades.
func (c *Cluster) HasVersionJob() bool { return versioncheck.Enabled(c.MysqlCluster) }

// VersionService returns the endpoint to ask, and the components to ask it about.
func (c *Cluster) VersionService() (endpoint string, components []string) {
	return versioncheck.Query(c.plan())
}

// VersionCheckDue reports whether the schedule or a request has asked for a check that has not run.
func (c *Cluster) VersionCheckDue() bool { return versioncheck.Due(c.plan()) }

// VersionCheckObstacle says what a check that is due must wait for, if anything.
func (c *Cluster) VersionCheckObstacle() string { return versioncheck.WaitsUntil(c.plan()) }

// VersionCheck is what comes of asking the version service.
type VersionCheck struct {
	// Backup, if set, must be taken first. Nothing else of this check counts then, and it runs again afterwards.
	Backup  *v1alpha1.MysqlBackup
	Patches []ImagePatch

	result versioncheck.Result
}

// CheckVersions chooses among the service's offers, which failure may have left incomplete.
func (c *Cluster) CheckVersions(offers map[string][]version.Offer, failure error) VersionCheck {
	result := versioncheck.Choose(c.plan(), offers, failure)
	return VersionCheck{Backup: result.Backup, Patches: patchesOf(result.Patches), result: result}
}

// Refused returns the failed check that this one becomes if the API server rejects its backup or its patches.
func (v VersionCheck) Refused(refusal error) VersionCheck {
	return VersionCheck{result: v.result.Failed(refusal)}
}

// Record notes the check in a status, which may be newer than the one that the check began with.
func (v VersionCheck) Record(status *v1alpha1.MysqlClusterStatus) { v.result.Record(status) }
