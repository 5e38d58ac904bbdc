package plugin

import (
	"context"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// vitalsTimeout keeps a member that is cut off from holding the status up.
const vitalsTimeout = 3 * time.Second

// status is the result of the verb.
type status struct {
	Name           string                `json:"name"`
	Namespace      string                `json:"namespace"`
	State          v1alpha1.ClusterState `json:"state"`
	Paused         bool                  `json:"paused"`
	Leader         string                `json:"leader,omitempty"`
	Version        string                `json:"version,omitempty"`
	DesiredMembers int32                 `json:"desiredMembers"`
	ReadyMembers   int32                 `json:"readyMembers"`
	Members        []member              `json:"members"`
	Endpoints      []endpoint            `json:"endpoints"`
	Backup         v1alpha1.BackupStatus `json:"backup,omitzero"`
	Findings       []finding             `json:"findings"`

	hasStorage bool
	time       time.Time
}

type member struct {
	Name    string `json:"name"`
	Role    string `json:"role"`
	Ready   bool   `json:"ready"`
	Node    string `json:"node,omitempty"`
	Version string `json:"version,omitempty"`
	Message string `json:"message,omitempty"`
	// Vitals is nil if its agent did not answer.
	*protocol.Stats
}

type endpoint struct {
	For     string `json:"for"`
	Address string `json:"address"`
}

// sighting is all that was read for a status.
type sighting struct {
	time      time.Time
	pods      []corev1.Pod
	vitals    map[string]*protocol.Stats
	backups   []v1alpha1.MysqlBackup
	users     []v1alpha1.MysqlUser
	databases []v1alpha1.MysqlDatabase
	// unread says what could not be read, which a person with few rights should not be stopped by.
	unread []string
}

func (p *plugin) statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status [CLUSTER]", Short: "Show the members and their lag, what is wrong, and what to do", Args: cobra.MaximumNArgs(1)}
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		return p.print(t.status(t.sight(command.Context())))
	})
}

func (t *target) sight(ctx context.Context) sighting {
	var pods corev1.PodList
	var backups v1alpha1.MysqlBackupList
	var users v1alpha1.MysqlUserList
	var databases v1alpha1.MysqlDatabaseList
	s, name := sighting{time: time.Now()}, t.cluster.Name
	for _, err := range []error{t.list(ctx, &pods, t.labelled()), t.list(ctx, &backups), t.list(ctx, &users), t.list(ctx, &databases)} {
		if err != nil {
			s.unread = append(s.unread, err.Error())
		}
	}
	s.pods = pods.Items
	s.backups = slices.DeleteFunc(backups.Items, func(b v1alpha1.MysqlBackup) bool { return b.Spec.ClusterName != name })
	s.users = slices.DeleteFunc(users.Items, func(u v1alpha1.MysqlUser) bool { return u.Spec.ClusterName != name })
	s.databases = slices.DeleteFunc(databases.Items, func(d v1alpha1.MysqlDatabase) bool { return d.Spec.ClusterName != name })
	t.askAgents(ctx, &s)
	return s
}

func (t *target) labelled() client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.ClusterLabel: t.cluster.Name}
}

func (t *target) askAgents(ctx context.Context, s *sighting) {
	ctx, cancel := context.WithTimeout(ctx, vitalsTimeout)
	defer cancel()
	members := t.cluster.Status.Members
	vitals, errs := make([]protocol.Stats, len(members)), make([]error, len(members))
	var asking sync.WaitGroup
	for i, m := range members {
		asking.Go(func() { vitals[i], errs[i] = t.askAgent(ctx, m.Name) })
	}
	asking.Wait()
	s.vitals = map[string]*protocol.Stats{}
	told := false
	for i, m := range members {
		if errs[i] == nil {
			s.vitals[m.Name] = &vitals[i]
		} else if m.Ready && !told { // for the others, their own message says why
			s.unread, told = append(s.unread, "the lag and the disk of "+m.Name+": "+errs[i].Error()), true
		}
	}
}

func (t *target) askAgent(ctx context.Context, pod string) (protocol.Stats, error) {
	body, err := t.core.Pods(t.namespace).ProxyGet("http", pod, strconv.Itoa(protocol.ProbePort), protocol.StatsPath, nil).Stream(ctx)
	if err != nil {
		return protocol.Stats{}, errors.WithStack(err)
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, protocol.MaxMessageBytes))
	if err != nil {
		return protocol.Stats{}, errors.WithStack(err)
	}
	return protocol.Decode[protocol.Stats](string(text))
}

func (t *target) status(seen sighting) status {
	spec, stored := t.cluster.Spec, t.cluster.Status
	s := status{
		Name: t.cluster.Name, Namespace: t.cluster.Namespace, State: stored.State, Paused: spec.Paused, Leader: stored.Leader, Version: stored.Version,
		DesiredMembers: ptr.Deref(spec.Replicas, 0), ReadyMembers: stored.ReadyMembers, Members: []member{}, Backup: stored.Backup,
		Findings: t.diagnose(seen), hasStorage: spec.Backup.Storage != nil, time: seen.time,
	}
	for _, m := range stored.Members {
		row := member{Name: m.Name, Role: m.Role, Ready: m.Ready, Version: m.Version, Message: m.Message, Stats: seen.vitals[m.Name]}
		if at := slices.IndexFunc(seen.pods, func(pod corev1.Pod) bool { return pod.Name == m.Name }); at >= 0 {
			row.Node = seen.pods[at].Spec.NodeName
		}
		s.Members = append(s.Members, row)
	}
	add := func(purpose, service string, port int) {
		s.Endpoints = append(s.Endpoints, endpoint{purpose, service + "." + t.cluster.Namespace + ":" + strconv.Itoa(port)})
	}
	add("writes", t.names.LeaderService(), protocol.MysqlPort)
	add("reads", t.names.FollowerService(), protocol.MysqlPort)
	if spec.HAProxy.Enabled {
		add("writes through HAProxy", t.names.Proxy(), protocol.MysqlPort)
		add("reads through HAProxy", t.names.Proxy(), protocol.ProxyReadPort)
	}
	return s
}
