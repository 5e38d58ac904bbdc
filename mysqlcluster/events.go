package mysqlcluster

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	maxNotices    = 32
	maxEventBytes = 1000
)

// Events returns the Events that announce the step from the stored status to the next one.
// They are to be created before that is stored. Each has a fixed name, so a second attempt makes no second Event.
func (c *Cluster) Events(next v1alpha1.MysqlClusterStatus) []*corev1.Event {
	var events []*corev1.Event
	for _, m := range c.members {
		for _, notice := range c.newNotices(m) {
			events = append(events, c.event(notice))
		}
	}
	for _, request := range next.Requests {
		last := c.lastRequest(request.Type)
		if !isOpen(request) && (last.ID != request.ID || isOpen(last)) {
			events = append(events, c.event(protocol.Notice{
				ID: request.ID, Warning: request.State == v1alpha1.RequestFailed, Reason: "Request" + string(request.State),
				Message: fmt.Sprintf("%s=%s: %s", request.Type, request.Value, request.Message),
			}))
		}
	}
	for _, rejected := range next.Upgrade.Rejected {
		if !c.isRejected(rejected.Image) {
			events = append(events, c.event(protocol.Notice{
				ID: digest(rejected.Image, c.lastRequest(CheckVersionRequest).ID), Warning: true, Reason: reasonImageRejected,
				Message: fmt.Sprintf("%s is rejected: %s", rejected.Image, rejected.Reason),
			}))
		}
	}
	for _, target := range next.Upgrade.Targets {
		if target.Active && c.target(target.Component) != target {
			events = append(events, c.event(protocol.Notice{
				ID: digest(target.Component, target.Image, c.lastRequest(CheckVersionRequest).ID), Reason: "UpgradeStarted",
				Message: fmt.Sprintf("the version job moves %s to %s", target.Component, target.Image),
			}))
		}
	}
	if restore := next.Restore; restore.State != c.Status.Restore.State && (restore.State == v1alpha1.RestoreSucceeded || restore.State == v1alpha1.RestoreSkipped) {
		events = append(events, c.event(protocol.Notice{
			ID: restore.Message, Warning: restore.State == v1alpha1.RestoreSkipped || c.restore.warns(),
			Reason: "Restore" + string(restore.State), Message: restore.Message,
		}))
	}
	// Copies are missing for a while in every new cluster, and a difference between members is announced as a stall.
	if conditionOf(next, v1alpha1.ConditionRedundant).Reason == reasonTablesEmptied {
		events = append(events, c.alarm(next, v1alpha1.ConditionRedundant, metav1.ConditionFalse)...)
	}
	return slices.Concat(events, c.warningEvents(next.Warnings),
		c.alarm(next, v1alpha1.ConditionStalled, metav1.ConditionTrue), c.alarm(next, v1alpha1.ConditionBinlogsArchived, metav1.ConditionFalse))
}

// alarm announces that a condition has turned bad, or is bad for another reason.
func (c *Cluster) alarm(next v1alpha1.MysqlClusterStatus, kind string, bad metav1.ConditionStatus) []*corev1.Event {
	before, after := c.storedCondition(kind), conditionOf(next, kind)
	if after.Status != bad || after.Reason == reasonArchiveStarting || before.Status == after.Status && before.Reason == after.Reason {
		return nil
	}
	id := digest(after.Reason, before.Reason, before.LastTransitionTime.UTC().Format(time.RFC3339))
	return []*corev1.Event{c.event(protocol.Notice{ID: id, Warning: true, Reason: after.Reason, Message: after.Message})}
}

// ReplacementEvent announces a rollout step that deleted a pod.
func (c *Cluster) ReplacementEvent(step Step) *corev1.Event {
	return c.event(protocol.Notice{ID: string(step.Replace.UID), Reason: "PodReplaced", Message: step.Message})
}

// newNotices returns those of the member's notices that come after the one in the stored status.
func (c *Cluster) newNotices(m member) []protocol.Notice {
	notices, last := m.report.Notices, c.lastNotice(m)
	seen := slices.IndexFunc(notices, func(notice protocol.Notice) bool { return digest(notice.ID) == last })
	return notices[max(seen+1, len(notices)-maxNotices):]
}

func (c *Cluster) lastNotice(m member) string {
	for _, stored := range c.Status.Members {
		if stored.Name == m.name {
			return stored.LastNotice
		}
	}
	return ""
}

func (c *Cluster) event(notice protocol.Notice) *corev1.Event {
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: c.Name + "." + digest(string(c.UID), notice.ID), Namespace: c.Namespace},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: "MysqlCluster", Namespace: c.Namespace, Name: c.Name, UID: c.UID,
		},
		Source:  corev1.EventSource{Component: "mysql-operator"},
		Type:    corev1.EventTypeNormal,
		Reason:  validReason(notice.Reason),
		Message: clip.Plain(notice.Message, maxEventBytes),
		Count:   1,
	}
	if notice.Warning {
		event.Type = corev1.EventTypeWarning
	}
	if notice.Time.IsZero() {
		notice.Time = c.Observed.Time
	}
	event.FirstTimestamp, event.LastTimestamp = metav1.NewTime(notice.Time), metav1.NewTime(notice.Time)
	return event
}
