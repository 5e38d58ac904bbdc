// Package topology works out what a cluster consists of: its members and their roles, how many pods must run, and its
// managed Deployments. It also decodes what the cluster has stored: the leadership record, the agents' settings and
// the applied template.
package topology

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// Topology is a cluster as it runs now.
type Topology struct {
	// Record is the agents' leadership record. It is zero if the Lease holds none, or if RecordErr is set.
	Record    protocol.Record
	RecordErr error
	// Settings is what the agents were last given, or zero if that cannot be read.
	Settings protocol.Settings
	// Applied is the template that the StatefulSet was last given. It is zero in a new cluster, or if AppliedErr is set.
	Applied    applied.Template
	AppliedErr error

	// Pods is how many pods the StatefulSet is to run. It is above spec.replicas while a member is Leaving.
	Pods int
	// Members holds each member that is to run, or that still has a pod.
	Members Members
	// Ordinals holds an entry for every possible ordinal, so it includes the PVCs that scaling in has left.
	Ordinals Members
	// Pools holds the pools of read replicas. Their members are in neither list above.
	Pools []Pool
	// Deployments holds every managed Deployment, whether or not the spec enables it.
	Deployments []Deployment
	// MemoryKills lists the containers of those pods that have run out of memory.
	MemoryKills []MemoryKill

	builtIn []string
}

// New interprets an observation.
func New(cluster *observed.Cluster) *Topology {
	t := &Topology{Deployments: []Deployment{haproxy(cluster), gateway(cluster)}}
	t.builtIn = builtInComponents(cluster, t.EnabledDeployments())
	if cluster.Lease != nil {
		t.Record, t.RecordErr = decode[protocol.Record](cluster.Lease.Annotations[protocol.RecordAnnotation])
	}
	t.Settings, _ = decode[protocol.Settings](cluster.ConfigMapValue(protocol.SettingsKey)) // the syncer writes damaged settings again
	t.Applied, t.AppliedErr = applied.Read(cmp.Or(cluster.StatefulSet, cluster.Predecessor()))

	t.Ordinals = readMembers(cluster, t.Record)
	t.Pods = t.podsToRun(cluster)
	for i := range t.Ordinals {
		t.Ordinals[i].IntendedRole = intendedRole(i, cluster.Replicas(), t.Pods)
	}
	t.Members = t.Ordinals.Filter(func(m Member) bool { return m.IntendedRole != Removed || m.Pod.Exists() })
	t.Pools = readPools(cluster)
	t.MemoryKills = memoryKills(cluster, t)
	return t
}

// decode returns the zero message for empty text, and also with an error.
func decode[M protocol.Message](text string) (M, error) {
	var zero M
	if text == "" {
		return zero, nil
	}
	message, err := protocol.Decode[M](text)
	if err != nil {
		return zero, err
	}
	return message, nil
}

// podsToRun keeps every pod that votes, or that an election needs, even above spec.replicas.
//
// A voter may hold the only other copy of an acknowledged write, so its pod must stay until the leader has taken it
// out of the record. For example, when replicas goes from 3 to 1, all three pods stay at first. The leader removes
// member 2 from the voters, and the count drops to 2. It then removes member 1, and the count drops to 1.
func (t *Topology) podsToRun(cluster *observed.Cluster) int {
	if cluster.Replicas() == 0 {
		return 0
	}
	pods, needed := cluster.Replicas(), t.Record.VoterPods()
	recordLost := t.RecordErr != nil
	for _, m := range t.Ordinals {
		needed = append(needed, m.Report.Needs...)
		recordLost = recordLost || t.Record.Term == 0 && m.Report.Term > 0
	}
	if recordLost {
		// Without the record, any member may be a voter.
		if set := cluster.StatefulSet; set != nil {
			pods = max(pods, int(ptr.Deref(set.Spec.Replicas, 0)))
		}
		needed = append(needed, t.Ordinals.Filter(Member.HasPod, Not(Member.Stopping)).Names()...)
	}
	for _, pod := range needed {
		if ordinal := protocol.Ordinal(pod); ordinal < protocol.MaxMembers {
			pods = max(pods, ordinal+1)
		}
	}
	return min(pods, protocol.MaxMembers)
}

// Leader returns the member that leads, whether or not it takes writes yet.
func (t *Topology) Leader() (Member, bool) { return t.Members.Find(Member.Leads) }

// ServingLeader returns the leader, if it reports that it takes writes.
func (t *Topology) ServingLeader() (Member, bool) {
	return t.Members.Find(Member.Leads, func(m Member) bool { return m.Report.Ready })
}

// Declared returns the serving leader's name, if there is one, and its report on the declared users and databases.
func (t *Topology) Declared() (leader string, report protocol.Declared) {
	m, _ := t.ServingLeader()
	return m.Name, ptr.Deref(m.Report.Declared, protocol.Declared{})
}

// DeclaredByOthers returns the same report of each other member and read replica, while a read-only cluster has them keep
// their own accounts.
func (t *Topology) DeclaredByOthers() map[string]protocol.Declared {
	if t.Record.Access.Mode == protocol.Writable {
		return nil
	}
	reports := map[string]protocol.Declared{}
	for _, m := range slices.Concat(t.Members, t.ReadReplicas()).Filter(Not(Member.Leads)) {
		reports[m.Name] = ptr.Deref(m.Report.Declared, protocol.Declared{})
	}
	return reports
}

// SourceVersion returns the MySQL version of the server that a standby follows, if its leader has seen that.
func (t *Topology) SourceVersion() (version.Version, bool) {
	leader, _ := t.Leader()
	source, err := version.Parse(ptr.Deref(leader.Report.Standby, protocol.StandbyReport{}).SourceVersion)
	return source, err == nil
}

// LeaderRemark returns the leader's own message, such as what its handover waits for, as a suffix for another message.
func (t *Topology) LeaderRemark() string {
	leader, ok := t.Leader()
	if !ok || leader.Report.Message == "" {
		return ""
	}
	return "; " + leader.Name + ": " + clip.Plain(leader.Report.Message, condition.MaxMessageBytes/2)
}

// Deadlines returns when each pod issue's grace period ends, when each stopping pod is overdue, and when each kill for
// memory is forgotten. Some may be zero or past.
func (t *Topology) Deadlines() []time.Time {
	var deadlines []time.Time
	for _, kill := range t.MemoryKills {
		deadlines = append(deadlines, kill.ForgottenAt())
	}
	for _, m := range slices.Concat(t.Members, t.ReadReplicas()) {
		deadlines = append(deadlines, m.Pod.StopOverdue())
		if m.Issue != nil {
			deadlines = append(deadlines, m.Issue.GraceEnds)
		}
	}
	for _, d := range t.Deployments {
		for _, pod := range d.PodsWithIssues() {
			deadlines = append(deadlines, pod.Issue.GraceEnds)
		}
	}
	return deadlines
}
