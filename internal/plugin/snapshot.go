package plugin

import (
	"context"
	"slices"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/plugin/diagnosis"
	"risso.dev/mysql-operator/internal/protocol"
)

// snapshot reads what belongs to the cluster. It notes each error and carries on, so that it works with few rights.
func (t *target) snapshot(ctx context.Context) diagnosis.Snapshot {
	s := diagnosis.Snapshot{Cluster: t.cluster, Time: time.Now()}
	noteError := func(err error) {
		if err != nil {
			s.ReadErrors = append(s.ReadErrors, err.Error())
		}
	}
	var pods corev1.PodList
	var backups v1alpha1.MysqlBackupList
	var users v1alpha1.MysqlUserList
	var databases v1alpha1.MysqlDatabaseList
	noteError(t.conn.list(ctx, &pods, t.selector()))
	noteError(t.conn.list(ctx, &backups))
	noteError(t.conn.list(ctx, &users))
	noteError(t.conn.list(ctx, &databases))
	stats, err := t.memberStats(ctx)
	noteError(err)

	name := t.cluster.Name
	s.Pods, s.Stats = pods.Items, stats
	s.Backups = slices.DeleteFunc(backups.Items, func(b v1alpha1.MysqlBackup) bool { return b.Spec.ClusterName != name })
	s.Users = slices.DeleteFunc(users.Items, func(u v1alpha1.MysqlUser) bool { return u.Spec.ClusterName != name })
	s.Databases = slices.DeleteFunc(databases.Items, func(d v1alpha1.MysqlDatabase) bool { return d.Spec.ClusterName != name })
	return s
}

// memberStats asks every member's agent at once, and returns the stats of those that answered. The error is that of the first
// ready member that did not answer. A member that is not ready already has a message that says why.
func (t *target) memberStats(ctx context.Context) (map[string]*protocol.Stats, error) {
	members := t.cluster.Status.Members
	for _, pool := range t.cluster.Status.ReadReplicas {
		members = slices.Concat(members, pool.Members)
	}
	var pods []string
	for _, member := range members {
		pods = append(pods, member.Name)
	}
	stats, errs := statsOf[protocol.Stats](ctx, t, pods)

	byMember := map[string]*protocol.Stats{}
	var firstErr error
	for i, member := range members {
		if errs[i] == nil {
			byMember[member.Name] = &stats[i]
		} else if member.Ready && firstErr == nil {
			firstErr = errors.Wrap(errs[i], "the lag and the disk of "+member.Name)
		}
	}
	return byMember, firstErr
}
