package mysqlcluster

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	keyPrefix      = "mysql.risso.dev/"
	componentLabel = "app.kubernetes.io/component"

	defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"
)

// Names gives the names of a cluster's objects, beginning with those that the agents know too.
type Names struct{ protocol.Names }

// NamesOf returns the names for the cluster with this name.
func NamesOf(cluster string) Names { return Names{protocol.Names(cluster)} }

// CASecret names the Secret with the CA's key, which no pod may read.
func (n Names) CASecret() string { return n.Base() + "-ca" }

// FollowerService names the Service that takes reads.
func (n Names) FollowerService() string { return string(n.Names) + "-follower" }

// MetricsService names the Service in front of the exporters.
func (n Names) MetricsService() string { return n.Base() + "-metrics" }

// Proxy names HAProxy's ConfigMap, Deployment and Service.
func (n Names) Proxy() string { return n.Base() + "-haproxy" }

// CheckJob names the Job that tries a new image or my.cnf.
func (n Names) CheckJob() string { return n.Base() + "-check" }

// PlanJob names the Job that finds the backup to restore.
func (n Names) PlanJob() string { return n.RestoreJob() + "-plan" }

// RestoreJob names the Job that fills the first member's volume.
func (n Names) RestoreJob() string { return n.Base() + "-restore" }

// Claim names a member's volume claim.
func (n Names) Claim(ordinal int) string { return dataVolume + "-" + n.Pod(ordinal) }

// Names returns the names of the cluster's objects.
func (c *Cluster) Names() Names { return NamesOf(c.Name) }

// DNSNames returns the names that the cluster's certificate is valid for. None depends on the cluster domain.
func (c *Cluster) DNSNames() []string {
	names := c.Names()
	hosts := []string{names.Base(), names.LeaderService(), names.FollowerService(), names.Proxy()}
	for _, pod := range names.AllPods() {
		hosts = append(hosts, pod+"."+names.Base())
	}
	var dnsNames []string
	for _, host := range hosts {
		dnsNames = append(dnsNames, host, host+"."+c.Namespace, host+"."+c.Namespace+".svc")
	}
	return append(dnsNames, names.AllPods()...)
}

// Selector returns the labels that select the members' pods.
func (c *Cluster) Selector() map[string]string {
	return map[string]string{v1alpha1.ClusterLabel: c.Name, componentLabel: "database"}
}

// ObjectLabels returns an object's labels, with the user's. Those win, except where pods are selected by them.
func (c *Cluster) ObjectLabels(user map[string]string) map[string]string {
	labels := map[string]string{
		"app.kubernetes.io/name":       "mysql",
		"app.kubernetes.io/instance":   c.Name,
		"app.kubernetes.io/managed-by": "mysql-operator",
	}
	maps.Copy(labels, user)
	maps.Copy(labels, c.Selector())
	return labels
}

// Owns reports whether an object is the cluster's to change or delete: it has the cluster's label, and no other
// controller. One that an earlier cluster of this name left behind is.
func Owns(cluster, object metav1.Object) bool {
	if object.GetLabels()[v1alpha1.ClusterLabel] != cluster.GetName() {
		return false
	}
	controller := metav1.GetControllerOfNoCopy(object)
	return controller == nil ||
		controller.Kind == "MysqlCluster" && controller.Name == cluster.GetName() ||
		controller.Kind == "StatefulSet" && controller.Name == NamesOf(cluster.GetName()).Base()
}
