package diagnosis

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// Snapshot is everything that the plugin has read about one cluster. Only Cluster is required, because `status` also has to
// work for someone who may read nothing else.
type Snapshot struct {
	Cluster *v1alpha1.MysqlCluster
	// Time is when the snapshot was taken.
	Time time.Time
	// Pods holds every pod with the cluster's label, whether or not it is a member.
	Pods []corev1.Pod
	// Stats has an entry for each member whose agent answered, under the member's name.
	Stats     map[string]*protocol.Stats
	Backups   []v1alpha1.MysqlBackup
	Users     []v1alpha1.MysqlUser
	Databases []v1alpha1.MysqlDatabase
	// ReadErrors has a message for each thing that could not be read.
	ReadErrors []string
}

// Pod returns the pod with this name, if the snapshot has it.
func (s Snapshot) Pod(name string) (corev1.Pod, bool) {
	at := slices.IndexFunc(s.Pods, func(pod corev1.Pod) bool { return pod.Name == name })
	if at < 0 {
		return corev1.Pod{}, false
	}
	return s.Pods[at], true
}

// condition returns the cluster's condition of this type, or the zero value if there is none.
func (s Snapshot) condition(conditionType string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(s.Cluster.Status.Conditions, conditionType), metav1.Condition{})
}

// reportOf returns the report that the agent has put on its pod. A missing or unreadable report counts as empty, as it does
// for the operator, which says in the member's message when it cannot read one.
func reportOf(pod corev1.Pod) protocol.Report {
	report, err := protocol.Decode[protocol.Report](pod.Annotations[protocol.ReportAnnotation])
	if err != nil {
		return protocol.Report{}
	}
	return report
}

// WaitingForOperator is the progress message for a change that the operator has not acted on yet.
const WaitingForOperator = "waiting for the operator; if this lasts, check that it runs and watches this namespace"

// SpecObserved reports whether the cluster's status is about its newest spec.
func SpecObserved(cluster *v1alpha1.MysqlCluster) bool {
	return cluster.Status.ObservedGeneration >= cluster.Generation
}
