package restore

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
)

// PVCAnnotations returns the annotations that mark the first PVC as holding data, which ends the restore. It returns
// nil until the stored status says that the restore succeeded, because the Jobs and their results are deleted afterwards.
func (p Plan) PVCAnnotations() map[string]string {
	if p.restored == nil || p.cluster.Status.Restore.State != v1alpha1.RestoreSucceeded {
		return nil
	}
	return map[string]string{
		names.ImageAnnotation:   p.image,
		names.VersionAnnotation: condition.Word(p.restored.Version),
		names.InitCnfAnnotation: p.config.InitCnf,
	}
}

// HasWarning reports whether the restore has succeeded with tables whose rows are incomplete.
func (p Plan) HasWarning() bool { return p.restored != nil && p.restored.Warning != "" }

// Status returns the next status.restore.
func (p Plan) Status() v1alpha1.RestoreStatus {
	next := p.outcome()
	if p.source.storage != nil && p.cluster.Spec.RestoreFrom.BackupName != "" {
		next.BackupName, next.Storage, next.Path = p.cluster.Spec.RestoreFrom.BackupName, p.source.storage, p.source.path
	}
	return next
}

func (p Plan) outcome() v1alpha1.RestoreStatus {
	switch result := p.restored; {
	case result != nil:
		message := fmt.Sprintf("restored %s, up to %s", result.Path, result.Until.UTC().Format(time.RFC3339Nano))
		if p.HasWarning() {
			message += ". " + condition.Message(result.Warning)
		}
		return v1alpha1.RestoreStatus{
			State: v1alpha1.RestoreSucceeded, Path: result.Path, Until: metav1.NewTime(result.Until).Rfc3339Copy(), GTIDSet: result.GTIDs,
			Message: message,
		}
	case p.Hold.Blocked != nil:
		return v1alpha1.RestoreStatus{State: v1alpha1.RestoreFailed, Message: p.Hold.Blocked.Message}
	case p.Pending:
		return v1alpha1.RestoreStatus{State: v1alpha1.RestoreRunning, Message: "waiting for " + p.Hold.Awaited}
	case p.cluster.Status.Restore.State == v1alpha1.RestoreSucceeded:
		return p.cluster.Status.Restore
	case p.cluster.Spec.RestoreFrom == nil:
		return v1alpha1.RestoreStatus{}
	}
	return v1alpha1.RestoreStatus{State: v1alpha1.RestoreSkipped, Message: "spec.restoreFrom is not used, because the cluster has data or members. " +
		"To restore, use another name, or delete the cluster and its claims first"}
}
