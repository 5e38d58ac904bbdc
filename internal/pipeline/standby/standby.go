// Package standby turns spec.readOnly and spec.replicateFrom into the intent that the agents are given, and says how far the
// cluster is from it. The agents decide when a change is safe: see the promotion rules in internal/election.
package standby

import (
	"fmt"
	"slices"

	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/features"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/restore"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/pipeline/validate"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// The reasons of the Ready condition while the mode changes, and of Replicating that the agents do not give.
const (
	ReasonPromoting    = "Promoting"
	ReasonChangingMode = "ChangingMode"
	ReasonReplicating  = "Replicating"
	ReasonSeeding      = "Seeding"
)

// Plan is who is to write to a cluster.
type Plan struct {
	Intent protocol.Intent

	cluster *observed.Cluster
	top     *topology.Topology
	seeding *condition.Cause
}

// New keeps the stored intent while the spec asks for the same mode, so that other edits do not reach the record.
func New(cluster *observed.Cluster, top *topology.Topology, spec validate.Result, restoring restore.Plan, enabled features.Set) Plan {
	p := Plan{Intent: top.Settings.Intent, cluster: cluster, top: top}
	if restoring.Pending {
		p.seeding = condition.Causef(ReasonSeeding, "%s", restoring.Status().Message)
	}
	next := protocol.Intent{Mode: cluster.WantedMode(), Edit: protocol.Edit{Cluster: string(cluster.UID), Generation: cluster.Generation}}
	access := top.Record.Access
	switch {
	case !slices.Contains(enabled, protocol.FollowingSources) || cluster.Spec.Paused || spec.SourceInvalid:
	case restoring.Pending && p.Intent.Mode == protocol.Standby && next.Mode != protocol.Standby:
		// The restore stage goes by this to know that the copy was called off.
	case next.Mode == protocol.Writable && p.Intent == protocol.Intent{} && access.Mode == protocol.Writable && access.Edit == protocol.Edit{}:
	case next.Mode != p.Intent.Mode || p.Intent.Edit.Cluster != next.Edit.Cluster || access.Edit.Cluster == next.Edit.Cluster && access.Edit.After(p.Intent.Edit):
		p.Intent = next
	}
	return p
}

// IsStandby reports whether the cluster is a standby, or is to become one.
func (p Plan) IsStandby() bool {
	return p.cluster.WantedMode() == protocol.Standby || p.top.Record.Access.Mode == protocol.Standby
}

// MayNeedSource reports whether the agents may still read the source, which the spec no longer names during a promotion.
func (p Plan) MayNeedSource() bool {
	return p.IsStandby() || p.top.Settings.Intent.Mode == protocol.Standby || p.top.Record.Term == 0
}

// Change says why a cluster with a leader is not yet in the mode that its spec asks for. It is nil if it is.
func (p Plan) Change() *condition.Cause {
	switch wanted, mode := p.cluster.WantedMode(), p.top.Record.Access.Mode; {
	case wanted == mode:
		return nil
	case mode == protocol.Standby:
		return condition.Causef(ReasonPromoting, "waiting for the standby to be promoted%s", p.top.LeaderRemark())
	case wanted == protocol.Writable:
		return condition.Causef(ReasonChangingMode, "waiting for the cluster to take writes%s", p.top.LeaderRemark())
	default:
		return condition.Causef(ReasonChangingMode, "waiting for the cluster to become %s%s", modeWords[wanted], p.top.LeaderRemark())
	}
}

var modeWords = map[protocol.Mode]string{protocol.ReadOnly: "read-only", protocol.Standby: "a standby"}

// Remark returns a suffix for a message about a cluster that takes no writes.
func (p Plan) Remark() string {
	if mode := p.top.Record.Access.Mode; mode != protocol.Writable {
		return ", and the cluster is " + modeWords[mode]
	}
	return ""
}

// Replication returns a standby's Replicating condition, which is true if the reason is ReasonReplicating.
func (p Plan) Replication() *condition.Cause {
	switch leader, ok := p.top.Leader(); {
	case p.seeding != nil:
		return p.seeding
	case !ok:
		return condition.Causef("NoLeader", "no leader is serving")
	case leader.Report.Standby == nil:
		return condition.Causef(protocol.ReasonSourceConnecting, "waiting for %s to follow the source", leader.Name)
	case leader.Report.Standby.Reason != "":
		return condition.Causef(condition.ValidReason(leader.Report.Standby.Reason), "%s", condition.Sentence(leader.Report.Standby.Message))
	default:
		return condition.Causef(ReasonReplicating, "%s applies what the source sends", leader.Name)
	}
}

// WayBack says what keeps the source from following this cluster after a promotion. It is empty if nothing is known to.
func (p Plan) WayBack() string {
	leader, _ := p.top.Leader()
	source, known := p.top.SourceVersion()
	own, err := version.Parse(leader.Report.Version)
	switch {
	case !known || err != nil || source.Series().Compare(own.Series()) >= 0:
		return ""
	case source.Major < 8:
		return fmt.Sprintf("the source runs MySQL %s, which cannot apply the binlog of %s. After a promotion, it will get none of this cluster's writes",
			source.Series(), own.Series())
	default:
		return fmt.Sprintf("the source runs MySQL %s. After a promotion, it can follow this cluster only for as long as no client uses what is new in %s",
			source.Series(), own.Series())
	}
}
