package mysqlcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"risso.dev/mysql-operator/internal/protocol"
)

// Members may run agents of several releases. A feature is switched on only while all of them know it.

const reasonAgentTooOld = "AgentTooOld"

type features []protocol.Feature

func (fs features) shared(others features) features {
	return slices.DeleteFunc(slices.Clone(fs), func(f protocol.Feature) bool { return !slices.Contains(others, f) })
}

func (m member) reported() bool { return m.report.Role != "" }

// features returns those that the operator, every member, and any pod that could be started now all know.
// A pod that is missing or has not reported counts as its template does, so a restart changes nothing.
func (c *Cluster) features() features {
	enabled := features(protocol.KnownFeatures())
	for _, m := range c.members.filter(member.reported) {
		enabled = enabled.shared(m.report.Features)
	}
	// Nothing says what a silent pod of an earlier template knows, so it keeps off whatever is off.
	if _, unknown := c.members.find(c.oldTemplate, not(member.reported)); unknown || c.Spec.Paused {
		enabled = enabled.shared(c.settings.Features)
	}
	if c.last.MysqlImage != "" {
		enabled = enabled.shared(c.templateFeatures())
	}
	// The settings are written before the StatefulSet, so a feature is off before an agent that lacks it can start.
	if next, err := c.NextTemplate(); err == nil && next.MysqlImage != "" && !c.Spec.Paused {
		enabled = enabled.shared(next.AgentFeatures)
	}
	return enabled
}

// templateFeatures returns what the agent of the StatefulSet's template knows: what its pods report, or else what was noted.
func (c *Cluster) templateFeatures() features {
	witnesses := c.members.filter(member.reported, not(c.oldTemplate))
	if len(witnesses) == 0 || !c.setObserved() {
		return c.last.AgentFeatures
	}
	known := features(protocol.KnownFeatures())
	for _, m := range witnesses {
		known = known.shared(m.report.Features)
	}
	return known
}

// nextAgentFeatures returns what the next template's agent is taken to know, until a pod of it reports.
func (c *Cluster) nextAgentFeatures(next Template) features {
	switch {
	case equality.Semantic.DeepEqual(c.last.Pod, next.Pod):
		return c.templateFeatures()
	case c.last.MysqlImage == "":
		// All members of a new cluster run the same agent, which ignores what it does not know.
		return protocol.KnownFeatures()
	case cmp.Or(c.Spec.PodPolicy.AgentImage, next.AgentImage) == c.defaults.AgentImage:
		return protocol.KnownFeatures()
	case next.agent() == c.last.agent():
		return c.templateFeatures()
	}
	return nil
}

// agent returns the agent's image without the registry that was put in front.
func (t Template) agent() string {
	return strings.TrimPrefix(imageOf(t.Pod.Spec.InitContainers, installContainer), t.Registry+"/")
}

// agentRenewal returns a new value if a field that is set needs a newer agent than the template's. The value depends
// only on the operator, so there is one rollout even if its agent turns out to be too old as well.
func (c *Cluster) agentRenewal() string {
	if c.last.MysqlImage == "" || c.Spec.PodPolicy.AgentImage != "" || len(c.fieldsBeyond(c.templateFeatures())) == 0 {
		return c.last.AgentRenewal
	}
	return digest(c.defaults.AgentImage, fmt.Sprint(protocol.KnownFeatures()))
}

// fieldsBeyond returns the fields that are set and need a feature that is not among these.
func (c *Cluster) fieldsBeyond(known features) []string {
	var fields []string
	for _, field := range []struct {
		path  string
		isSet bool
		needs protocol.Feature
	}{
		{"spec.failover.maxBacklog", c.Spec.Failover.MaxBacklog != "", protocol.MaxBacklog},
		{"spec.failover.handoverWait", c.Spec.Failover.HandoverWait != "", protocol.HandoverWait},
		{"spec.failover.minCopies", c.Spec.Failover.MinCopies != nil, protocol.MinCopies},
	} {
		if field.isSet && !slices.Contains(known, field.needs) {
			fields = append(fields, field.path)
		}
	}
	return fields
}

// notInEffect names the fields that are set and that the agents do not act on. It is empty if there are none.
func (c *Cluster) notInEffect() string {
	fields := c.fieldsBeyond(c.features())
	if len(fields) == 0 {
		return ""
	}
	verb := "is"
	if len(fields) > 1 {
		verb = "are"
	}
	return fmt.Sprintf("%s %s not in effect until every member runs a newer agent", strings.Join(fields, " and "), verb)
}

// oldAgentStall is for a field that no rollout will put into effect.
func (c *Cluster) oldAgentStall() *Stall {
	_, answered := c.members.find(member.reported, not(c.oldTemplate))
	if !answered || len(c.fieldsBeyond(c.templateFeatures())) == 0 || !c.setObserved() || !c.templateApplied() {
		return nil
	}
	cure := "Change or remove spec.podPolicy.agentImage"
	if c.Spec.PodPolicy.AgentImage == "" {
		cure = "Give the operator the --agent-image of its own release, under a name that no node has cached"
	}
	return Stallf(reasonAgentTooOld, "%s, and %s is too old. %s.", c.notInEffect(), c.last.agent(), cure)
}
