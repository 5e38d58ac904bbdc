package names

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
)

const (
	// KeyPrefix begins every annotation and label of Risso's own.
	KeyPrefix = "mysql.risso.dev/"

	// ComponentLabel tells the members' pods from the proxies' and the Jobs'.
	ComponentLabel = "app.kubernetes.io/component"
	// RevisionLabel is set by Kubernetes, and says which version of the StatefulSet's template a pod was made from.
	RevisionLabel = appsv1.ControllerRevisionHashLabelKey

	// ImageAnnotation holds the image of a pod's main container, before any registry is put in front. On a PVC, it
	// holds the MySQL image that last ran on the data.
	ImageAnnotation = KeyPrefix + "image"
	// VersionAnnotation holds, on a PVC, the version of the mysqld that last ran on the data.
	VersionAnnotation = KeyPrefix + "version"
	// InitCnfAnnotation holds, on a PVC, the settings that were fixed when its data directory was made.
	InitCnfAnnotation = KeyPrefix + "init-cnf"
	// RestoredAnnotation says, on a PVC, which restore the data comes from.
	RestoredAnnotation = KeyPrefix + "restored"
	// DatabasesAnnotation lists in JSON, on a standby's PVC, the databases that its copy of the source was limited to.
	DatabasesAnnotation = KeyPrefix + "databases"
	// CertificateAnnotation holds, on a gateway's pod, a digest of the certificates in its Secret.
	CertificateAnnotation = KeyPrefix + "certificate"

	// WorkAnnotation holds a digest of a Job's pod, by which the operator tells whether it is still the Job it wants.
	WorkAnnotation = KeyPrefix + "work"
	// InputAnnotation holds a Job's input on its pod: a task, or a my.cnf to check.
	InputAnnotation = KeyPrefix + "input"
	// BaselineAnnotation holds, on the check Job's pod, the my.cnf that the members run.
	BaselineAnnotation = KeyPrefix + "baseline"
	// BackupAnnotation names the MysqlBackup on its Jobs and their pods.
	BackupAnnotation = KeyPrefix + "backup"
)

// Selector returns the labels that select the members' pods.
func (n Cluster) Selector() map[string]string { return n.SelectorOf("database") }

// GatewaySelector returns the labels that select the gateway's pods.
func (n Cluster) GatewaySelector() map[string]string { return n.SelectorOf("gateway") }

// SelectorOf returns the labels that select the cluster's pods with this value of ComponentLabel.
func (n Cluster) SelectorOf(component string) map[string]string {
	return map[string]string{v1alpha1.ClusterLabel: string(n.Names), ComponentLabel: component}
}

// Labels returns an object's labels, merged with the user's. The user's win, except for those that select pods.
func (n Cluster) Labels(user map[string]string) map[string]string {
	all := map[string]string{
		"app.kubernetes.io/name":       "mysql",
		"app.kubernetes.io/instance":   string(n.Names),
		"app.kubernetes.io/managed-by": "mysql-operator",
	}
	maps.Copy(all, user)
	maps.Copy(all, n.Selector())
	return all
}

// Owns reports whether the cluster may change or delete an object: the object has the cluster's label, and nothing
// else controls it. UIDs are not compared, so a cluster adopts what an earlier cluster of its name left behind.
func (n Cluster) Owns(object metav1.Object) bool {
	if object.GetLabels()[v1alpha1.ClusterLabel] != string(n.Names) {
		return false
	}
	controller, pool := metav1.GetControllerOfNoCopy(object), object.GetLabels()[PoolLabel]
	return controller == nil ||
		controller.Kind == "MysqlCluster" && controller.Name == string(n.Names) ||
		controller.Kind == "StatefulSet" && (controller.Name == n.Base() || pool != "" && controller.Name == n.Pool(pool))
}
