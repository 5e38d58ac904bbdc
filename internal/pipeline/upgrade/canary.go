package upgrade

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/history"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

// Canary follows the first member that gets a new MySQL image.
//
// The image can be rolled back for as long as the leader's data has not been opened by it. So only one follower gets
// it, until that has run well for spec.upgradeOptions.soak. If a member with the new image becomes the serving leader
// before then, the new data is the only current data, and the canary counts as passed. A member that serves nobody
// anyway need not wait for the soak: it gets the image once that has started on the canary (see rollout's mayGetNewImage).
//
// For example, db-mysql-2 is the canary for 8.0 to 8.4, and its mysqld keeps crashing. The image is rejected, the
// template goes back to 8.0, and the pod is replaced. 8.0 cannot open data that 8.4 has upgraded, so the operator asks
// for a rebuild, and db-mysql-2 is cloned from the leader. The other members never restart.
type Canary struct {
	cluster *observed.Cluster
	top     *topology.Topology
	data    history.History
	// chosen is the MySQL image that the cluster is to run. It is not the template's if the canary has been given up.
	chosen string
}

// Is reports whether a member runs an image that is still being tried.
func (c Canary) Is(m member) bool {
	return c.top.Applied.CanRollBack() && m.Image() == c.top.Applied.MysqlImage
}

// Next returns what the next template, which has this image, must remember. lastKnownGood is the image to roll back
// to. It is empty if there is no way back to keep, so this is where a soak ends. rolledBack lists the former canaries
// that have yet to recover.
func (c Canary) Next(image string) (lastKnownGood string, rolledBack []string) {
	last := c.top.Applied
	rollsBackNow := last.CanRollBack() && image == last.LastKnownGood
	// This includes members with no pod, since they may have been canaries too.
	for _, m := range c.top.Ordinals {
		notRecovered := last.IsRolledBack(m.Name) && (!m.Serving() || m.Image() != image)
		if m.PVC != nil && (notRecovered || rollsBackNow && m.Image() != image) {
			rolledBack = append(rolledBack, m.Name)
		}
	}
	isNew := c.data.HasData() && image != c.data.Stable.Image
	hasPassed := image == last.MysqlImage && c.passed()
	if !isNew || hasPassed {
		return "", rolledBack
	}
	return c.data.Stable.Image, rolledBack
}

func (c Canary) leads() bool {
	leader, ok := c.top.ServingLeader()
	return ok && c.Is(leader)
}

func (c Canary) passed() bool {
	end, stillWanted := c.SoakEnd(), c.chosen == c.top.Applied.MysqlImage
	return c.leads() || stillWanted && !end.IsZero() && c.cluster.Reached(end) && c.Failure() == ""
}

// SoakEnd returns when a canary will have run well for long enough, or zero while none is ready. A restart of its
// mysqld starts the soak again.
func (c Canary) SoakEnd() time.Time { return c.SoakEndAmong(c.top.Members) }

// SoakEndAmong is SoakEnd for other members, such as a pool's.
func (c Canary) SoakEndAmong(members topology.Members) time.Time {
	soak, _ := time.ParseDuration(string(c.cluster.Spec.UpgradeOptions.Soak)) // the CRD has checked it
	var first time.Time
	for _, m := range members.Filter(c.Is, member.Ready) {
		if end := m.StateSince().Add(soak); first.IsZero() || end.Before(first) {
			first = end
		}
	}
	return first
}

// Failure says how the image that is being tried has failed. It is empty if it has not.
func (c Canary) Failure() string {
	if c.leads() {
		return ""
	}
	for _, m := range slices.Concat(c.top.Members, c.top.ReadReplicas()).Filter(c.Is, not(member.HasOldTemplate), not(member.Stopping)) {
		problem, issue := ptr.Deref(m.Report.Problem, protocol.Problem{}), m.Issue
		switch {
		case problem.Reason == protocol.ReasonServerFailing || problem.Reason == protocol.ReasonUnsupportedImage:
			return fmt.Sprintf("on %s, %s", m.Name, condition.Sentence(problem.Message))
		case m.Report.Crashes >= topology.MaxCrashes && m.IntendedRole != topology.ReadReplica:
			return fmt.Sprintf("on %s, mysqld crashed or hung %d times", m.Name, m.Report.Crashes)
		case m.Report.ReplicationFailure != "":
			return fmt.Sprintf("%s cannot replicate: %s", m.Name, condition.Sentence(m.Report.ReplicationFailure))
		case problem.Reason == protocol.ReasonReplicationFailing:
			return fmt.Sprintf("%s cannot replicate: %s", m.Name, condition.Sentence(problem.Message))
		case m.IntendedRole == topology.ReadReplica:
			// Its crashes may be its readers' doing.
		case issue != nil && issue.Reason == podhealth.ReasonCrashLooping && issue.Container == names.MysqlContainer && c.cluster.Reached(issue.GraceEnds):
			return fmt.Sprintf("on %s, %s", m.Name, issue.Message)
		case c.top.LacksDonor(m) && !c.top.CanSpareAFollower():
			return fmt.Sprintf("%s lost its data, and could be cloned only from an upgraded member, which the cluster cannot spare", m.Name)
		}
	}
	return ""
}

// BeingRolledBack reports whether m is a former canary that the operator will repair with no administrator's help.
func (c Canary) BeingRolledBack(m member) bool {
	givenUp := c.Is(m) && c.chosen != c.top.Applied.MysqlImage
	if !givenUp && !c.top.Applied.IsRolledBack(m.Name) || !c.cluster.MayReplacePods() {
		return false
	}
	return m.Image() != c.chosen || c.needsRebuild(m) && !c.rebuildEnded(m)
}

// Rebuild returns the request that clones a former canary, if one needs it.
func (c Canary) Rebuild() (protocol.Request, bool) {
	m, ok := c.top.Members.Find(c.needsRebuild, not(member.Unreachable))
	if !ok {
		return protocol.Request{}, false
	}
	return c.rebuildRequest(m), true
}

// needsRebuild reports whether m is back on the last known good image, which does not start on its upgraded data.
func (c Canary) needsRebuild(m member) bool {
	last, problem := c.top.Applied, m.Report.Problem
	leader, hasLeader := c.top.HealthyLeader()
	return last.IsRolledBack(m.Name) && m.Image() == last.MysqlImage && !m.Stopping() &&
		problem != nil && problem.Reason == protocol.ReasonServerFailing &&
		hasLeader && leader.Image() == m.Image() && c.cluster.AutoRebuild()
}

// rebuildRequest has one ID for each pod and term, so a rebuild that failed is tried again only after one of those changes.
func (c Canary) rebuildRequest(m member) protocol.Request {
	return protocol.Request{Type: protocol.Rebuild, Pod: m.Name, ID: names.Digest(string(m.Pod.Object.UID), strconv.FormatUint(c.top.Record.Term, 10))}
}

func (c Canary) rebuildEnded(m member) bool {
	outcome, _ := c.top.Record.Outcome(protocol.Rebuild)
	return outcome.ID == c.rebuildRequest(m).ID && outcome.State != protocol.Running
}
