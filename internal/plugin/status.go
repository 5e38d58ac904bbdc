package plugin

import (
	"context"
	"net"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/plugin/diagnosis"
	"risso.dev/mysql-operator/internal/protocol"
)

// status is the result of `status`.
type status struct {
	Name           string                `json:"name"`
	Namespace      string                `json:"namespace"`
	State          v1alpha1.ClusterState `json:"state"`
	Paused         bool                  `json:"paused"`
	Leader         string                `json:"leader,omitempty"`
	Version        string                `json:"version,omitempty"`
	DesiredMembers int32                 `json:"desiredMembers"`
	ReadyMembers   int32                 `json:"readyMembers"`
	Members        []memberRow           `json:"members"`
	// ReadReplicas holds the members of all pools.
	ReadReplicas []memberRow `json:"readReplicas,omitempty"`
	// ReadOnly is true for a standby too, and Source is what that follows.
	ReadOnly  bool                  `json:"readOnly,omitempty"`
	Source    string                `json:"source,omitempty"`
	Endpoints []endpoint            `json:"endpoints"`
	Gateway   *gatewaySessions      `json:"gateway,omitempty"`
	Backup    v1alpha1.BackupStatus `json:"backup,omitzero"`
	Findings  []diagnosis.Finding   `json:"findings"`

	hasStorage bool
	// time is when the cluster was read. The text gives the times of backups relative to it.
	time time.Time
}

// memberRow is one row of the table of members.
type memberRow struct {
	Name    string `json:"name"`
	Role    string `json:"role"`
	Ready   bool   `json:"ready"`
	Node    string `json:"node,omitempty"`
	Version string `json:"version,omitempty"`
	Message string `json:"message,omitempty"`
	// Stats is nil if the member's agent did not answer.
	*protocol.Stats
}

type endpoint struct {
	For     string `json:"for"`
	Address string `json:"address"`
}

func (p *plugin) statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status [CLUSTER]", Short: "Show the members and their lag, what is wrong, and what to do", Args: cobra.MaximumNArgs(1)}
	return p.verb(command, func(ctx context.Context, t *target, _ []string) error {
		return p.print(t.status(ctx, t.snapshot(ctx)))
	})
}

func (t *target) status(ctx context.Context, snapshot diagnosis.Snapshot) status {
	s := newStatus(snapshot, t.names)
	s.Gateway = t.gatewaySessions(ctx, snapshot.Pods)
	return s
}

func newStatus(snapshot diagnosis.Snapshot, own names.Cluster) status {
	cluster := snapshot.Cluster
	spec, stored := cluster.Spec, cluster.Status
	s := status{
		Name: cluster.Name, Namespace: cluster.Namespace, State: stored.State, Paused: spec.Paused, Leader: stored.Leader, Version: stored.Version,
		DesiredMembers: ptr.Deref(spec.Replicas, 0), ReadyMembers: stored.ReadyMembers, Members: []memberRow{}, Backup: stored.Backup,
		Findings: diagnosis.Diagnose(snapshot), hasStorage: spec.Backup.Storage != nil, time: snapshot.Time,
	}
	for _, m := range stored.Members {
		s.Members = append(s.Members, newMemberRow(snapshot, m))
	}
	switch from := spec.ReplicateFrom; {
	case from == nil:
	case from.Server != nil:
		s.Source = net.JoinHostPort(from.Server.Host, strconv.Itoa(int(from.Server.Port)))
	default:
		s.Source = "the archive of " + from.Archive.Path
	}
	s.ReadOnly = spec.ReadOnly || meta.FindStatusCondition(stored.Conditions, v1alpha1.ConditionReplicating) != nil
	add := func(purpose, service string, port int) {
		s.Endpoints = append(s.Endpoints, endpoint{purpose, service + "." + cluster.Namespace + ":" + strconv.Itoa(port)})
	}
	add("writes", own.LeaderService(), protocol.MysqlPort)
	add("reads", own.FollowerService(), protocol.MysqlPort)
	for _, pool := range stored.ReadReplicas {
		add("reads from "+pool.Name, own.Pool(pool.Name), protocol.MysqlPort)
		for _, m := range pool.Members {
			s.ReadReplicas = append(s.ReadReplicas, newMemberRow(snapshot, m))
		}
	}
	if spec.HAProxy.Enabled {
		add("writes through HAProxy", own.HAProxy(), protocol.MysqlPort)
		add("reads through HAProxy", own.HAProxy(), protocol.ProxyReadPort)
	}
	if spec.Gateway.Enabled {
		add("writes through the gateway", own.Gateway(), protocol.MysqlPort)
		add("reads through the gateway", own.Gateway(), protocol.ProxyReadPort)
	}
	return s
}

func newMemberRow(snapshot diagnosis.Snapshot, m v1alpha1.MemberStatus) memberRow {
	row := memberRow{Name: m.Name, Role: m.Role, Ready: m.Ready, Version: m.Version, Message: m.Message, Stats: snapshot.Stats[m.Name]}
	if pod, ok := snapshot.Pod(m.Name); ok {
		row.Node = pod.Spec.NodeName
	}
	return row
}
