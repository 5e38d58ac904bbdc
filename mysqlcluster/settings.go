package mysqlcluster

import (
	"cmp"
	"time"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// These are not in the CRD, where they would make every cluster look as if it had asked for newer agents.
const (
	defaultMaxBacklog   v1alpha1.Duration = "1s"
	defaultHandoverWait v1alpha1.Duration = "10m"
	defaultMinCopies                      = 1
)

// Pods returns how many pods the StatefulSet is to run.
func (c *Cluster) Pods() int { return c.pods }

// podsToRun keeps every pod that votes or is needed for an election, also above the spec's replicas.
func (c *Cluster) podsToRun(all members) int {
	if c.replicas() == 0 {
		return 0
	}
	pods, needed := c.replicas(), c.record.VoterPods()
	recordLost := c.recordErr != nil
	for _, m := range all {
		needed = append(needed, m.report.Needs...)
		recordLost = recordLost || c.record.Term == 0 && m.report.Term > 0
	}
	if recordLost {
		// Any member may be a voter.
		if set := c.Observed.StatefulSet; set != nil {
			pods = max(pods, int(ptr.Deref(set.Spec.Replicas, 0)))
		}
		for _, m := range all.filter(func(m member) bool { return m.pod != nil && !m.stopping() }) {
			needed = append(needed, m.name)
		}
	}
	for _, pod := range needed {
		if ordinal := protocol.Ordinal(pod); ordinal < protocol.MaxMembers {
			pods = max(pods, ordinal+1)
		}
	}
	return min(pods, protocol.MaxMembers)
}

// Settings returns what is asked of the agents, encoded. It needs no valid my.cnf or pod template,
// so that cordons and requests get through while those are refused.
func (c *Cluster) Settings() (string, error) {
	if c.Spec.Paused {
		return c.pausedSettings()
	}
	step := c.NextStep()
	settings := protocol.Settings{
		Replicas:    c.replicas(),
		Pods:        c.pods,
		Database:    c.Spec.MysqlOpts.Database,
		User:        c.Spec.MysqlOpts.User,
		AutoRebuild: ptr.Deref(c.Spec.Failover.AutoRebuild, true),
		Cordoned:    c.Observed.Cordoned,
		Requests:    c.withCanaryRebuild(c.openRequests()),
		StepDown:    step.StepDown,
		Archiving:   c.archiving(),
		Features:    c.features(),
		MinCopies:   int(ptr.Deref(c.Spec.Failover.MinCopies, defaultMinCopies)),
	}
	if step.Reconfigure != "" {
		settings.Reconfigure = protocol.Reconfiguration{
			Pod: step.Reconfigure, Config: c.config.hash(), MemoryLimit: c.Spec.MysqlOpts.Resources.Limits.Memory().Value(),
		}
	}
	for _, duration := range []struct {
		field string
		text  v1alpha1.Duration
		value *time.Duration
	}{
		{"spec.failover.electionTimeout", c.Spec.Failover.ElectionTimeout, &settings.ElectionTimeout},
		{"spec.failover.stallTimeout", c.Spec.Failover.StallTimeout, &settings.StallTimeout},
		{"spec.failover.maxBacklog", cmp.Or(c.Spec.Failover.MaxBacklog, defaultMaxBacklog), &settings.MaxBacklog},
		{"spec.failover.handoverWait", cmp.Or(c.Spec.Failover.HandoverWait, defaultHandoverWait), &settings.HandoverWait},
		{"spec.services.follower.maxLag", c.Spec.Services.Follower.MaxLag, &settings.MaxLag},
	} {
		var err error
		if *duration.value, err = time.ParseDuration(string(duration.text)); err != nil {
			return "", Stallf(ReasonInvalidSpec, "%s: %v.", duration.field, err)
		}
	}
	return protocol.Encode(settings)
}

// pausedSettings takes nothing from the spec. Cordons and requests still get through, because failover goes on.
func (c *Cluster) pausedSettings() (string, error) {
	settings, err := protocol.Decode[protocol.Settings](c.stored(protocol.SettingsKey))
	if err != nil {
		return c.stored(protocol.SettingsKey), nil // it is repaired once the cluster is resumed
	}
	settings.Cordoned, settings.Requests, settings.Features = c.Observed.Cordoned, c.openRequests(), c.features()
	settings.StepDown, settings.Reconfigure = "", protocol.Reconfiguration{}
	return protocol.Encode(settings)
}

// stored returns a value of the ConfigMap.
func (c *Cluster) stored(key string) string {
	if c.Observed.ConfigMap == nil {
		return ""
	}
	return c.Observed.ConfigMap.Data[key]
}
