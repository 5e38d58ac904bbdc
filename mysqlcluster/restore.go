package mysqlcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

// A restore comes before the StatefulSet. One Job finds the backup, and so the image. A second fills the first member's
// claim, which then looks like a volume that was kept: the agents adopt it, and clone the others from it.

const reasonRestoreFailed = "RestoreFailed"

// ObservedRestore is what a restore has made so far, and the MysqlBackup that spec.restoreFrom names, if that exists.
type ObservedRestore struct {
	Plan, Fill ObservedJob
	Backup     *v1alpha1.MysqlBackup
}

type restore struct {
	pending bool
	// storage is nil while there is nothing to restore from.
	storage *v1alpha1.Storage
	path    string
	// plan and fill are the Jobs that are wanted, as far as they are known.
	plan, fill *batchv1.Job
	// found and filled are their answers, once they have succeeded.
	found, filled *protocol.Result
	image         string
	// While it is pending, exactly one of these is set.
	awaited string
	refusal *Stall
	recheck time.Time
}

// Restoring reports whether the StatefulSet must wait for spec.restoreFrom.
func (c *Cluster) Restoring() bool { return c.restore.pending }

// hasRun reports whether there are members, or data that they have left.
func (c *Cluster) hasRun() bool {
	set := c.Observed.StatefulSet
	return set != nil && set.DeletionTimestamp == nil || c.Predecessor() != nil ||
		slices.ContainsFunc(c.Observed.Claims[:], func(claim *corev1.PersistentVolumeClaim) bool {
			return claim != nil && claim.DeletionTimestamp == nil && claim.Annotations[imageAnnotation] != ""
		})
}

func (c *Cluster) planRestore() restore {
	if c.Spec.RestoreFrom == nil || c.hasRun() {
		return restore{}
	}
	r := restore{pending: true, awaited: "a valid spec"}
	if c.record.History != "" {
		r.refuse("this cluster has had other data, and its members would not adopt the restored volume. Delete the cluster, and apply it again")
		return r
	}
	if r.storage, r.path = c.restoreSource(&r); r.storage == nil || c.specErr != nil {
		return r
	}
	r.plan = c.planningJob(*r.storage, r.path)
	if r.found = c.followRestoreJob(&r, c.Names().PlanJob(), r.plan, c.Observed.Restore.Plan, "find the backup"); r.found == nil {
		return r
	}
	r.image = cmp.Or(c.Spec.MysqlOpts.Image, r.found.Image)
	if !IsImageName(r.image) {
		r.refuse("the backup %s names no image that can be used. Set spec.mysqlOpts.image", r.found.Path)
		return r
	}
	if key, made := fixedDifference(c.config.InitCnf, r.found.InitCnf); key != "" {
		r.refuse("the backup %s was made with %s = %s. Set the same in %s", r.found.Path, key, made, confField)
		return r
	}
	r.fill = c.fillingJob(*r.storage, r.found.Path, r.image, c.restoreUntil(r.path != r.found.Path))
	r.filled = c.followRestoreJob(&r, c.Names().RestoreJob(), r.fill, c.Observed.Restore.Fill, "restore "+r.found.Path+c.restoreProgress())
	return r
}

func (r *restore) refuse(format string, args ...any) {
	r.awaited, r.refusal = "", Stallf(reasonRestoreFailed, "spec.restoreFrom: "+format+".", args...)
}

func (c *Cluster) restoreSource(r *restore) (*v1alpha1.Storage, string) {
	source, backup := c.Spec.RestoreFrom, c.Observed.Restore.Backup
	switch stored := c.Status.Restore; {
	case source.BackupName == "":
		return source.Storage, strings.Trim(source.Path, "/")
	case backup == nil && stored.BackupName == source.BackupName:
		return stored.Storage, stored.Path
	case backup == nil:
		r.refuse("there is no MysqlBackup %s in this namespace. If it went with its cluster, give storage and path instead", source.BackupName)
	case backup.Status.State == v1alpha1.BackupFailed:
		r.refuse("the backup %s failed: %s", backup.Name, sentence(backup.Status.Message))
	case backup.Status.State != v1alpha1.BackupSucceeded:
		r.awaited = "the backup " + backup.Name + " to succeed"
	default:
		return backup.Status.Storage, backup.Status.Path
	}
	return nil, ""
}

// restoreUntil spells out what an unset `until` means, because the second Job is always given a backup's own path.
func (c *Cluster) restoreUntil(backupWasChosen bool) string {
	if until := c.Spec.RestoreFrom.Until; until != "" || !backupWasChosen {
		return until
	}
	return protocol.Latest
}

func (c *Cluster) restoreProgress() string {
	if lease := c.Observed.Lease; lease != nil && c.Observed.Restore.Fill.running() && lease.Annotations[protocol.ProgressAnnotation] != "" {
		return ": " + sentence(lease.Annotations[protocol.ProgressAnnotation])
	}
	return ""
}

// followRestoreJob returns the Job's answer if it has succeeded, and otherwise notes what it is waiting for.
func (c *Cluster) followRestoreJob(r *restore, name string, wanted *batchv1.Job, j ObservedJob, purpose string) *protocol.Result {
	r.awaited = fmt.Sprintf("the Job %s to %s", name, purpose)
	if !j.is(wanted) {
		c.keepFailure(r)
		return nil
	}
	r.recheck = j.retryAt()
	result, answered := answerOf[protocol.Result](j)
	switch t := c.jobTrouble(j); {
	case answered && result.Failure == "":
		return &result
	case answered && result.Final && r.fill != nil:
		r.refuse("%s. Change the spec, or delete the Jobs %s and %s to try again", sentence(result.Failure), c.Names().PlanJob(), name)
	case answered:
		r.refuse("%s. It is tried again", sentence(result.Failure))
	case t != nil && c.reached(t.stallsAt):
		r.refuse("the Job %s: %s", name, sentence(t.message))
	case t != nil:
		r.awaited, r.recheck = r.awaited+": "+t.message, t.stallsAt
	default:
		c.keepFailure(r)
	}
	return nil
}

// keepFailure keeps the cluster Stalled while the same spec is planned again, which would otherwise flicker.
func (c *Cluster) keepFailure(r *restore) {
	if stored := c.Status.Restore; r.found == nil && stored.State == v1alpha1.RestoreFailed && c.Status.ObservedGeneration == c.Generation {
		r.awaited, r.refusal = "", &Stall{Reason: reasonRestoreFailed, Message: stored.Message}
	}
}

// restoredAnnotations end the restore. The status records it first, because the Jobs' answers go with them.
func (c *Cluster) restoredAnnotations() map[string]string {
	filled := c.restore.filled
	if filled == nil || c.Status.Restore.State != v1alpha1.RestoreSucceeded {
		return nil
	}
	return map[string]string{imageAnnotation: c.restore.image, versionAnnotation: clip.Plain(filled.Version, maxWordBytes), initCnfAnnotation: c.config.InitCnf}
}

func (c *Cluster) restoreStatus() v1alpha1.RestoreStatus {
	status := c.restoreOutcome()
	if r := c.restore; r.storage != nil && c.Spec.RestoreFrom.BackupName != "" {
		status.BackupName, status.Storage, status.Path = c.Spec.RestoreFrom.BackupName, r.storage, r.path
	}
	return status
}

func (c *Cluster) restoreOutcome() v1alpha1.RestoreStatus {
	r := c.restore
	switch {
	case r.filled != nil:
		message := fmt.Sprintf("restored %s, up to %s", r.filled.Path, r.filled.Until.UTC().Format(time.RFC3339Nano))
		if r.warns() {
			message += ". " + clip.Plain(r.filled.Warning, maxMessageBytes)
		}
		return v1alpha1.RestoreStatus{
			State: v1alpha1.RestoreSucceeded, Path: r.filled.Path, Until: metav1.NewTime(r.filled.Until).Rfc3339Copy(), GTIDSet: r.filled.GTIDs,
			Message: message,
		}
	case r.refusal != nil:
		return v1alpha1.RestoreStatus{State: v1alpha1.RestoreFailed, Message: r.refusal.Message}
	case r.pending:
		return v1alpha1.RestoreStatus{State: v1alpha1.RestoreRunning, Message: "waiting for " + r.awaited}
	case c.Status.Restore.State == v1alpha1.RestoreSucceeded:
		return c.Status.Restore
	case c.Spec.RestoreFrom == nil:
		return v1alpha1.RestoreStatus{}
	}
	return v1alpha1.RestoreStatus{State: v1alpha1.RestoreSkipped, Message: "spec.restoreFrom is not used, because the cluster has data or members. " +
		"To restore, use another name, or delete the cluster and its claims first"}
}

// warns reports whether the restore has succeeded with tables whose rows are incomplete.
func (r restore) warns() bool { return r.filled != nil && r.filled.Warning != "" }
