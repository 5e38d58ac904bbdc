package mysqlcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

// The reasons of the status's warnings.
const (
	reasonNotInEffect    = "NotInEffect"
	reasonNoSpareMember  = "NoSpareMember"
	reasonCommitsSlowed  = "CommitsSlowed"
	reasonTableNotInnoDB = "TableNotInnoDB"
)

// warnings returns what a person should know although it does not keep the cluster from being ready.
func (c *Cluster) warnings() []v1alpha1.Warning {
	var warnings []v1alpha1.Warning
	if message := c.notInEffect(); message != "" {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonNotInEffect, Message: message})
	}
	if copies := int(ptr.Deref(c.Spec.Failover.MinCopies, defaultMinCopies)); copies > 1 && copies == c.replicas() {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonNoSpareMember, Message: fmt.Sprintf(
			"spec.failover.minCopies is %d of %d members, so writes will block while any member is away, also in a rollout or a drain. "+
				"To avoid that, add a member or lower it", copies, c.replicas())})
	}
	if leader, ok := c.members.find(isLeader); ok && leader.report.Slowed {
		words := cmp.Or(leader.report.Message, "is slowing commits, so that a successor can catch up")
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonCommitsSlowed, Message: leader.name + ": " + clip.Plain(words, maxMessageBytes)})
	}
	return append(warnings, c.engineWarnings()...)
}

// engineWarnings has one for each table that is not InnoDB's.
func (c *Cluster) engineWarnings() []v1alpha1.Warning {
	if _, asked := c.members.find(member.running); !asked {
		// The tables are still there, and forgetting them would announce them again.
		return slices.DeleteFunc(slices.Clone(c.Status.Warnings), func(w v1alpha1.Warning) bool { return w.Reason != reasonTableNotInnoDB })
	}
	var warnings []v1alpha1.Warning
	tables := c.members.tables(func(m member) []protocol.Table { return m.report.Tables.NotInnoDB })
	for _, table := range tables[:min(len(tables), protocol.MaxListedTables)] {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonTableNotInnoDB, Message: fmt.Sprintf(
			"a clone or a restore would empty this %s table. To prevent that, run on the leader: %s", clip.Plain(table.Engine, maxWordBytes), conversion(table))})
	}
	if len(tables) >= protocol.MaxListedTables {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonTableNotInnoDB, Message: fmt.Sprintf(
			"only the first %d such tables are listed. Any others follow as these are converted", protocol.MaxListedTables)})
	}
	return warnings
}

// warningEvents announces the new warnings that last until a person acts.
func (c *Cluster) warningEvents(next []v1alpha1.Warning) []*corev1.Event {
	var events []*corev1.Event
	for _, w := range next {
		if lasts := w.Reason == reasonTableNotInnoDB || w.Reason == reasonNoSpareMember; lasts && !slices.Contains(c.Status.Warnings, w) {
			events = append(events, c.event(protocol.Notice{ID: w.Message, Warning: true, Reason: w.Reason, Message: w.Message}))
		}
	}
	return events
}

// mentionWarnings is for the message of a ready cluster, which is all that `kubectl get` shows.
func (c *Cluster) mentionWarnings() string {
	var reasons []string
	for _, w := range c.warnings() {
		reasons = append(reasons, w.Reason)
	}
	if len(reasons) == 0 {
		return ""
	}
	return "; status.warnings has " + strings.Join(slices.Compact(reasons), ", ")
}
