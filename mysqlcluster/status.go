package mysqlcluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
)

const maxWordBytes = 64

// NextStatus returns the status after a reconcile that met these errors. It equals the stored one unless
// something has changed that a person would want to know.
func (c *Cluster) NextStatus(errs []error) v1alpha1.MysqlClusterStatus {
	status := v1alpha1.MysqlClusterStatus{
		ObservedGeneration: c.Generation,
		Selector:           labels.Set(c.Selector()).String(),
		ReadyMembers:       int32(len(c.members.filter(member.ready))),
		Version:            c.version(),
		Warnings:           c.warnings(),
		Requests:           c.requests(),
		Backup:             c.backupStatus(),
		Restore:            c.restoreStatus(),
		Binding:            c.Status.Binding,
	}
	for _, m := range c.members {
		status.Members = append(status.Members, c.memberStatus(m))
		if m.pod != nil {
			status.Replicas++
		}
	}
	if leader, ok := c.servingLeader(); ok {
		status.Leader = leader.name
	}
	if c.last.MysqlImage != "" {
		// The StatefulSet is made only once the Secret is there.
		status.Binding.Name = c.Names().AppSecret()
		status.Components = c.componentStatuses()
	}

	verdict := c.judge(errs)
	status.Upgrade = c.upgradeStatus(verdict)
	status.State = c.state(verdict)
	status.Conditions = c.conditions(verdict)
	status.LastOperation = NextOperation(c.Status.LastOperation, c.operation(verdict), metav1.NewTime(c.Observed.Time))
	return status
}

func (c *Cluster) memberStatus(m member) v1alpha1.MemberStatus {
	status := v1alpha1.MemberStatus{
		Name:       m.name,
		Role:       clip.Plain(string(m.role()), maxWordBytes),
		Ready:      m.ready(),
		Version:    clip.Plain(m.report.Version, maxWordBytes),
		Message:    clip.Plain(c.describe(m), maxMessageBytes),
		LastNotice: c.lastNotice(m),
	}
	if notices := m.report.Notices; len(notices) > 0 {
		status.LastNotice = digest(notices[len(notices)-1].ID)
	}
	return status
}

// version changes only once all members run the same.
func (c *Cluster) version() string {
	var versions []string
	for _, m := range c.members {
		versions = append(versions, m.report.Version)
	}
	if versions = slices.Compact(versions); len(versions) == 1 && versions[0] != "" {
		return clip.Plain(versions[0], maxWordBytes)
	}
	return c.Status.Version
}

func (c *Cluster) operation(v verdict) v1alpha1.Operation {
	operation := v1alpha1.Operation{Type: v1alpha1.OperationReconcile, State: v1alpha1.OperationProcessing, Message: v.message}
	switch {
	case v.ready:
		operation.State = v1alpha1.OperationSucceeded
	case v.stalled || v.reason == reasonSyncFailed:
		operation.State = v1alpha1.OperationFailed
	}
	// Creation lasts until the cluster is first ready, and stays the last operation until something else happens.
	last := c.Status.LastOperation
	undisturbed := v.ready && c.Generation == c.Status.ObservedGeneration
	if last.Type == "" || last.Type == v1alpha1.OperationCreate && (last.State != v1alpha1.OperationSucceeded || undisturbed) {
		operation.Type = v1alpha1.OperationCreate
	}
	return operation
}

// NextOperation returns next with its time, which moves only if it differs from last.
func NextOperation(last, next v1alpha1.Operation, now metav1.Time) v1alpha1.Operation {
	next.Message = clip.Plain(next.Message, maxMessageBytes)
	if next.LastUpdateTime = last.LastUpdateTime; next != last {
		next.LastUpdateTime = now
	}
	return next
}
