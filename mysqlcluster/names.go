package mysqlcluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/requests"
	"risso.dev/mysql-operator/internal/pipeline/validate"
	"risso.dev/mysql-operator/internal/protocol"
)

// The annotations and keys under which the operator stores things.
const (
	// TemplateAnnotation holds the Template on the StatefulSet, and the pod template on HAProxy's Deployment.
	TemplateAnnotation = applied.Annotation
	// InputAnnotation holds a Job's input on its pod: a task, or a my.cnf to check.
	InputAnnotation = names.InputAnnotation
	// BackupAnnotation names the MysqlBackup on its Jobs and their pods.
	BackupAnnotation = names.BackupAnnotation
	// PredecessorKey holds a copy of the StatefulSet in the ConfigMap, while the StatefulSet is deleted and recreated.
	PredecessorKey = observed.PredecessorKey
	// ProxyConfigKey holds HAProxy's configuration in its ConfigMap.
	ProxyConfigKey = render.HAProxyConfigKey
)

// The requests that the operator carries out itself.
const (
	RestartRequest      = requests.Restart
	CheckVersionRequest = requests.CheckVersion
)

// AnyMember as the value of a switchover lets the leader choose its successor.
const AnyMember = requests.AnyMember

// Names gives the names of a cluster's objects. It embeds the names that the agents need too.
type Names struct{ protocol.Names }

// NamesOf returns the names for the cluster with this name.
func NamesOf(cluster string) Names { return Names(names.Of(cluster)) }

// CASecret names the Secret with the CA's key, which no pod may read.
func (n Names) CASecret() string { return names.Cluster(n).CASecret() }

// FollowerService names the Service that takes reads.
func (n Names) FollowerService() string { return names.Cluster(n).FollowerService() }

// MetricsService names the Service in front of the exporters.
func (n Names) MetricsService() string { return names.Cluster(n).MetricsService() }

// Proxy names HAProxy's ConfigMap, Deployment and Service.
func (n Names) Proxy() string { return names.Cluster(n).HAProxy() }

// CheckJob names the Job that tries a new image or my.cnf.
func (n Names) CheckJob() string { return names.Cluster(n).CheckJob() }

// PlanJob names the Job that finds the backup to restore.
func (n Names) PlanJob() string { return names.Cluster(n).PlanJob() }

// RestoreJob names the Job that restores a backup onto the first member's PVC.
func (n Names) RestoreJob() string { return names.Cluster(n).RestoreJob() }

// Claim names a member's PVC.
func (n Names) Claim(ordinal int) string { return names.Cluster(n).PVC(ordinal) }

// BackupJobName names the Job that takes a backup.
func BackupJobName(backup *v1alpha1.MysqlBackup) string { return names.BackupJob(backup) }

// PurgeJobName names the Job that removes a backup's data.
func PurgeJobName(backup *v1alpha1.MysqlBackup) string { return names.PurgeJob(backup) }

// Names returns the names of the cluster's objects.
func (c *Cluster) Names() Names { return NamesOf(c.Name) }

// DNSNames returns the names that the cluster's certificate is valid for. None depends on the cluster domain.
func (c *Cluster) DNSNames() []string { return names.Of(c.Name).DNSNames(c.Namespace) }

// Selector returns the labels that select the members' pods.
func (c *Cluster) Selector() map[string]string { return names.Of(c.Name).Selector() }

// ObjectLabels returns an object's labels, merged with the user's. The user's win, except for those that select pods.
func (c *Cluster) ObjectLabels(user map[string]string) map[string]string {
	return names.Of(c.Name).Labels(user)
}

// Owns reports whether the cluster may change or delete an object: the object has the cluster's label, and nothing
// else controls it.
func Owns(cluster, object metav1.Object) bool { return names.Of(cluster.GetName()).Owns(object) }

// IsImageName reports whether a node could pull an image of this name.
func IsImageName(image string) bool { return validate.IsImageName(image) }
