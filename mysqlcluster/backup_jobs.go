package mysqlcluster

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// BackupAnnotation names the MysqlBackup on its Jobs and their pods.
	BackupAnnotation = keyPrefix + "backup"
	// longestBackup keeps one that hangs from holding up the next for ever.
	longestBackup = 48 * time.Hour
)

// BackupJobName names the Job that takes a backup.
func BackupJobName(backup *v1alpha1.MysqlBackup) string { return jobNameFor(backup, "backup") }

// PurgeJobName names the Job that removes a backup's data.
func PurgeJobName(backup *v1alpha1.MysqlBackup) string { return jobNameFor(backup, "purge") }

// jobNameFor fits a label, and differs from that of an earlier backup of the same name.
func jobNameFor(backup *v1alpha1.MysqlBackup, purpose string) string {
	name := strings.ReplaceAll(backup.Name[:min(len(backup.Name), 40)], ".", "-")
	return name + "-" + purpose + "-" + digest(string(backup.UID))[:8]
}

// donors returns the members that can be copied, best first, and their image. One that is on trial comes last, so
// that a backup can be restored on an image that is known to work.
func (c *Cluster) donors() (image string, donors members) {
	serving, stable := c.members.filter(member.serving), c.history().stable.image
	if donors = serving.filter(func(m member) bool { return m.image() == stable }); len(donors) == 0 && len(serving) > 0 {
		stable = serving[0].image()
		donors = serving.filter(func(m member) bool { return m.image() == stable })
	}
	// A follower within the lag limit spares the leader, and the leader is better than one that is far behind.
	rank := func(m member) int {
		switch {
		case m.leads:
			return 1
		case m.pod.Labels[protocol.ReadableLabel] == "false":
			return 2
		}
		return 0
	}
	slices.SortStableFunc(donors, func(a, b member) int { return rank(a) - rank(b) })
	return stable, donors
}

// backupPath holds the time, so that the folders sort by it and no later backup of this name overwrites it.
func (c *Cluster) backupPath(backup *v1alpha1.MysqlBackup) string {
	return path.Join(c.historyPath(), backup.CreationTimestamp.UTC().Format("20060102T150405Z")+"-"+backup.Name)
}

func (c *Cluster) backupJob(backup *v1alpha1.MysqlBackup) *batchv1.Job {
	image, donors := c.donors()
	// The my.cnf that the members were given, since the spec's may be one that was refused.
	task := protocol.BackupTask{Leader: c.Names().LeaderService(), Image: image, MyCnf: c.stored(protocol.MyCnfKey), InitCnf: c.stored(protocol.InitCnfKey)}
	for _, donor := range donors {
		task.Donors = append(task.Donors, donor.name+"."+c.Names().Base())
	}
	if isAutomatic(backup) {
		task.Keep = int(c.Spec.Backup.Retention.Count)
	}
	work := jobWork{component: "backup", image: image, resources: c.backupResources()}
	pod := c.storagePod(work, *c.Spec.Backup.Storage, protocol.Task{Path: c.backupPath(backup), Backup: &task})

	scratch := c.ClaimTemplate().Spec
	scratch.StorageClassName = cmp.Or(c.Spec.Backup.Scratch.StorageClassName, scratch.StorageClassName)
	ephemeral := &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: scratch}}
	mount(&pod.Spec, dataVolume, protocol.VolumeDir, corev1.VolumeSource{Ephemeral: ephemeral})
	passSecret(&pod.Spec, protocol.ClonePasswordEnv, c.Names().SystemSecret(), protocol.ClonePasswordKey, true)
	passSecret(&pod.Spec, protocol.AuthorityEnv, c.Names().TLSSecret(), protocol.AuthorityKey, true)
	passSecret(&pod.Spec, protocol.MysqlAuthorityEnv, c.Names().TLSSecret(), protocol.MysqlAuthorityKey, false)
	return c.jobOf(backup, BackupJobName(backup), pod, longestBackup)
}

// backupResources has a limit on processors only where the members have one, as a quota may demand.
func (c *Cluster) backupResources() corev1.ResourceRequirements {
	resources := corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("1Gi")},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Gi")},
	}
	if _, isLimited := c.Spec.MysqlOpts.Resources.Limits[corev1.ResourceCPU]; isLimited {
		resources.Limits[corev1.ResourceCPU] = resource.MustParse("1")
	}
	return orResources(c.Spec.Backup.Resources, resources)
}

func (c *Cluster) purgeJob(backup *v1alpha1.MysqlBackup) *batchv1.Job {
	work := jobWork{component: "purge", image: c.jobAgentImage(), resources: smallResources()}
	pod := c.storagePod(work, *backup.Status.Storage, protocol.Task{Path: backup.Status.Path, Purge: true})
	return c.jobOf(backup, PurgeJobName(backup), pod, shortJobLimit)
}

func (c *Cluster) jobOf(backup *v1alpha1.MysqlBackup, name string, pod corev1.PodTemplateSpec, limit time.Duration) *batchv1.Job {
	pod.Annotations[BackupAnnotation] = backup.Name
	job := c.newJob(pod, limit)
	job.Name, job.Annotations[BackupAnnotation] = name, backup.Name
	return job
}
