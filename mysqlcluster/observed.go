package mysqlcluster

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

// Defaults are the operator's choices for what a spec leaves unset.
type Defaults struct {
	MysqlImage    string
	AgentImage    string
	ExporterImage string
	ProxyImage    string
	ImageRegistry string
	// VersionService is the endpoint that the version check asks.
	VersionService string
}

// Observed is what Kubernetes held of a cluster at one moment. An object is nil if it does not exist, or is not the cluster's.
type Observed struct {
	Time        time.Time
	ConfigMap   *corev1.ConfigMap
	Lease       *coordinationv1.Lease
	StatefulSet *appsv1.StatefulSet
	// Pods and Claims are the members' pods and PVCs, by ordinal.
	Pods   [protocol.MaxMembers]*corev1.Pod
	Claims [protocol.MaxMembers]*corev1.PersistentVolumeClaim
	// Cordoned lists the pods whose node is cordoned.
	Cordoned []string
	// CreateFailures are the StatefulSet's FailedCreate Events, which are the only trace of a pod that was not admitted.
	CreateFailures []corev1.Event
	// Check is the Job that tries a new image or my.cnf.
	Check ObservedJob
	// Backups are the MysqlBackups that name the cluster.
	Backups []v1alpha1.MysqlBackup
	Storage ObservedStorage
	Restore ObservedRestore
	Proxy   ObservedProxy
}

// ObservedJob is a Job, with its newest pod and its FailedCreate Events.
type ObservedJob struct {
	Job            *batchv1.Job
	Pod            *corev1.Pod
	CreateFailures []corev1.Event
}

// ObservedStorage holds the user's Secret or PVC that spec.backup.storage names, if it exists.
type ObservedStorage struct {
	Secret *corev1.Secret
	Claim  *corev1.PersistentVolumeClaim
}

// ObservedRestore holds a restore's two Jobs, and the MysqlBackup that spec.restoreFrom names, if it exists.
type ObservedRestore struct {
	Plan, Fill ObservedJob
	Backup     *v1alpha1.MysqlBackup
}

// ObservedProxy is HAProxy's Deployment, with its pods sorted by name.
type ObservedProxy struct {
	Deployment *appsv1.Deployment
	Pods       []corev1.Pod
}

func (c *Cluster) input() *observed.Cluster {
	o := c.Observed
	return &observed.Cluster{
		MysqlCluster: c.MysqlCluster, Defaults: observed.Defaults(c.defaults), Time: o.Time,
		ConfigMap: o.ConfigMap, Lease: o.Lease, StatefulSet: o.StatefulSet, Pods: o.Pods, PVCs: o.Claims,
		Cordoned: o.Cordoned, CreateFailures: o.CreateFailures, Check: observed.Job(o.Check), Backups: o.Backups,
		Storage:     observed.Storage{Secret: o.Storage.Secret, PVC: o.Storage.Claim},
		Restore:     observed.Restore{Plan: observed.Job(o.Restore.Plan), Fill: observed.Job(o.Restore.Fill), Backup: o.Restore.Backup},
		Deployments: map[string]observed.Deployment{c.Names().Proxy(): observed.Deployment(o.Proxy)},
	}
}
