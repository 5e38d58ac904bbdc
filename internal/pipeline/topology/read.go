package topology

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

// readMembers returns a Member for every possible ordinal.
func readMembers(cluster *observed.Cluster, record protocol.Record) Members {
	all := make(Members, protocol.MaxMembers)
	for ordinal := range all {
		all[ordinal] = readMember(cluster, record, ordinal)
	}
	leader, _ := all.Find(Member.Leads)
	for i, m := range all {
		all[i].unreachable = slices.Contains(leader.Report.Unreachable, m.Name)
		if m.PVC != nil && m.Pod.TiedByVolume() {
			all[i].Issue = m.tiedVolumeIssue(leader.Report.Ready)
		}
	}
	return all
}

func readMember(cluster *observed.Cluster, record protocol.Record, ordinal int) Member {
	pod := cluster.Pods[ordinal]
	m := Member{Ordinal: ordinal, Name: cluster.Names().Pod(ordinal), Pod: podhealth.Pod{Object: pod}, PVC: cluster.PVCs[ordinal]}
	m.cordoned = slices.Contains(cluster.Cordoned, m.Name)
	if pod == nil {
		m.Issue = admissionIssue(cluster, cluster.CreateFailures, m.Name)
		return m
	}
	m.readPod(cluster, cluster.StatefulSet, cluster.MemberFields())
	m.leads = m.Name == record.Leader && m.Report.Role == protocol.Leader && m.Report.Term == record.Term && !m.agentGone()
	return m
}

// readPod is for a member whose pod exists. The StatefulSet may be nil.
func (m *Member) readPod(cluster *observed.Cluster, set *appsv1.StatefulSet, fields podhealth.Fields) {
	pod := m.Pod.Object
	m.Report, m.reportErr = decode[protocol.Report](pod.Annotations[protocol.ReportAnnotation])
	m.Issue = podhealth.Diagnose(m.Pod, m.PVC, fields)
	m.nodeSilent = m.Pod.NodeSilent(cluster.Time)
	m.oldTemplate = set != nil && pod.Labels[names.RevisionLabel] != set.Status.UpdateRevision
}

// admissionIssue explains a missing pod from the StatefulSet's newest FailedCreate Event about it. Events from before
// the cluster stopped being Ready belong to an earlier outage, and are ignored.
func admissionIssue(cluster *observed.Cluster, failures []corev1.Event, pod string) *podhealth.Issue {
	ready := cluster.Condition(v1alpha1.ConditionReady)
	if ready.Status == "" || ready.Status == metav1.ConditionTrue {
		return nil
	}
	// The Event can be a little older than the status that first missed the pod.
	newest, why := ready.LastTransitionTime.Add(-5*time.Second), ""
	for _, event := range failures {
		subject, failure, _ := strings.Cut(event.Message, " failed error: ")
		if podhealth.IsAdmissionFailure(failure) && strings.Contains(subject, "Pod "+pod+" ") && event.LastTimestamp.After(newest) {
			newest, why = event.LastTimestamp.Time, failure
		}
	}
	if why == "" {
		return nil
	}
	fields := "spec.podPolicy"
	switch {
	case strings.Contains(why, "persistentvolumeclaims"):
		fields = "spec.persistence and the namespace's quota"
	case strings.Contains(why, "quota") || strings.Contains(why, "usage per") || strings.Contains(why, "ratio per"):
		fields = "spec.mysqlOpts.resources and the namespace's quota"
		if cluster.Spec.MetricsOpts.Enabled {
			fields = "spec.metricsOpts.resources, " + fields
		}
	}
	return podhealth.Issuef(podhealth.ReasonPodRefused, "its pod cannot be created: %s. Check %s", condition.Sentence(why), fields)
}
