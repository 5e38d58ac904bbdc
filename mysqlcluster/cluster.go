// Package mysqlcluster is a cluster as a value: its names, my.cnf, pod template, rollout plan and status.
// It does no I/O and reads no clock.
package mysqlcluster

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// Defaults are the operator's choices for what a spec leaves unset.
type Defaults struct {
	MysqlImage    string
	AgentImage    string
	ExporterImage string
	ProxyImage    string
	ImageRegistry string
	// VersionService is the endpoint that the version job asks.
	VersionService string
}

// Observed is what Kubernetes held of a cluster at one moment. What does not exist, or is not the cluster's, is nil.
type Observed struct {
	Time        time.Time
	ConfigMap   *corev1.ConfigMap
	Lease       *coordinationv1.Lease
	StatefulSet *appsv1.StatefulSet
	// Pods and Claims are indexed by ordinal.
	Pods   [protocol.MaxMembers]*corev1.Pod
	Claims [protocol.MaxMembers]*corev1.PersistentVolumeClaim
	// Cordoned lists the pods whose node is cordoned.
	Cordoned []string
	// CreateFailures are the StatefulSet's FailedCreate Events, the only trace of a pod that was not admitted.
	CreateFailures []corev1.Event
	// Check is the Job that tries a new image or my.cnf.
	Check ObservedJob
	// Backups are the MysqlBackups that name the cluster.
	Backups []v1alpha1.MysqlBackup
	Storage ObservedStorage
	Restore ObservedRestore
	Proxy   ObservedProxy
}

// Cluster is a MysqlCluster with what was observed of it.
type Cluster struct {
	*v1alpha1.MysqlCluster

	Observed Observed

	defaults Defaults
	// record is zero if the Lease holds none, or if recordErr is set.
	record    protocol.Record
	recordErr error
	// settings is what the agents were last given, or zero if that cannot be read.
	settings protocol.Settings
	pods     int
	members  members
	proxies  members
	// config is zero if specErr is set.
	config  Config
	specErr error
	// last is the template that the StatefulSet was given, and release says what may follow it.
	last    Template
	release release
	// restore is zero unless the members wait for their data.
	restore restore
}

// New interprets an observation.
func New(object *v1alpha1.MysqlCluster, defaults Defaults, observed Observed) *Cluster {
	c := &Cluster{MysqlCluster: object, Observed: observed, defaults: defaults}
	if observed.Lease != nil {
		if text := observed.Lease.Annotations[protocol.RecordAnnotation]; text != "" {
			if c.record, c.recordErr = protocol.Decode[protocol.Record](text); c.recordErr != nil {
				c.record = protocol.Record{}
			}
		}
	}
	if settings, err := protocol.Decode[protocol.Settings](c.stored(protocol.SettingsKey)); err == nil {
		c.settings = settings
	}
	all := c.allMembers()
	c.pods = c.podsToRun(all)
	c.members = all.filter(func(m member) bool { return m.ordinal < c.pods || m.pod != nil })
	c.proxies = c.proxyPods()
	c.config, c.specErr = c.checkSpec()
	c.last = AppliedTemplate(cmp.Or(observed.StatefulSet, c.Predecessor()))
	c.restore = c.planRestore()
	c.release = c.planRelease()
	return c
}

// NoteStored takes up the StatefulSet as it has just been written.
func (c *Cluster) NoteStored(set *appsv1.StatefulSet) {
	c.Observed.StatefulSet, c.last = set, AppliedTemplate(set)
}

// Deadline returns when the plan or the status will change although nothing else does, or zero.
func (c *Cluster) Deadline() time.Time {
	deadlines := append(c.sidecarDeadlines(), c.soakEnd(), c.release.recheck, c.backupWaitEnd())
	for _, m := range slices.Concat(c.members, c.proxies).filter(hasTrouble) {
		deadlines = append(deadlines, m.trouble.stallsAt)
	}
	for _, m := range c.members.filter(c.outdated) {
		deadlines = append(deadlines, m.stuckAt())
	}
	if deadlines = slices.DeleteFunc(deadlines, c.reached); len(deadlines) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(deadlines, time.Time.Compare)
}

func (c *Cluster) reached(moment time.Time) bool { return !moment.After(c.Observed.Time) }

// RecordedLeader returns the pod that the record names as leader, if any.
func (c *Cluster) RecordedLeader() string { return c.record.Leader }

// Declared returns the serving leader, if there is one, and its answer to the declared users and databases.
func (c *Cluster) Declared() (leader string, answer protocol.Declared) {
	m, _ := c.servingLeader()
	return m.name, ptr.Deref(m.report.Declared, protocol.Declared{})
}

func (c *Cluster) replicas() int { return int(ptr.Deref(c.Spec.Replicas, 0)) }
