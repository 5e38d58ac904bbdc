package controllers_test

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/protocol"
)

// These play the kubelets and the agents.

func podName(ordinal int) string { return protocol.Names("db").Pod(ordinal) }

func (w *world) pod(ordinal int) *corev1.Pod { return get(w, &corev1.Pod{}, podName(ordinal)) }

func (w *world) config(key string) string { return get(w, &corev1.ConfigMap{}, "db-mysql").Data[key] }

func (w *world) settings() protocol.Settings {
	settings, err := protocol.Decode[protocol.Settings](w.config(protocol.SettingsKey))
	w.must(err)
	return settings
}

func annotate[M protocol.Message](w *world, object client.Object, key string, message M) {
	w.Helper()
	text, err := protocol.Encode(message)
	w.must(err)
	w.patch(object, object.GetName(), fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, text))
}

// bringUp starts every member, with the first as leader.
func (w *world) bringUp() {
	w.Helper()
	replicas := int(*w.cluster().Spec.Replicas)
	w.writeRecord(replicas)
	for ordinal := range replicas {
		w.start(ordinal)
	}
	w.expectReady()
}

// handOver waits until the leader is told to step down, and lets the second member lead.
func (w *world) handOver() {
	w.Helper()
	w.eventually("the leader to be told to step down", func() bool { return w.settings().StepDown == podName(0) })
	w.leader = 1
	w.writeRecord(3)
	w.report(0, func(r *protocol.Report) { r.Role = protocol.Follower })
	w.report(1, func(r *protocol.Report) { r.Role = protocol.Leader })
}

// answerCheck waits for the pod of a check, and ends its container with this result.
func (w *world) answerCheck(version string, problem *protocol.Problem) *corev1.Pod {
	w.Helper()
	message, err := protocol.Encode(protocol.Check{Version: version, Problem: problem})
	w.must(err)
	return w.jobStatus("check", fmt.Sprintf("{terminated: {exitCode: 0, message: %q}}", message))
}

// jobStatus waits for a new pod of this component, and gives its container this state.
func (w *world) jobStatus(component, state string) *corev1.Pod {
	w.Helper()
	var pod *corev1.Pod
	w.eventually("a new pod of the "+component, func() bool {
		var pods corev1.PodList
		w.must(admin.List(w.Context(), &pods, client.InNamespace(w.namespace), client.MatchingLabels{"app.kubernetes.io/component": component}))
		for i := range pods.Items {
			if len(pods.Items[i].Status.ContainerStatuses) == 0 && pods.Items[i].DeletionTimestamp == nil {
				pod = &pods.Items[i]
			}
		}
		return pod != nil
	})
	w.setContainer(pod, state)
	return pod
}

func (w *world) setContainer(pod *corev1.Pod, state string) {
	w.Helper()
	w.patchStatus(pod, pod.Name, "{containerStatuses: [{name: mysql, image: '"+pod.Spec.Containers[0].Image+"', state: "+state+"}]}")
}

func (w *world) writeRecord(voters int, outcomes ...protocol.Outcome) {
	w.Helper()
	record := protocol.Record{History: "history", Term: 1, Revision: 1, Leader: podName(w.leader), Acks: protocol.SettledAcks(voters), Outcomes: outcomes}
	for ordinal := range voters {
		record.Voters = append(record.Voters, protocol.Voter{Pod: podName(ordinal), ID: strconv.Itoa(ordinal)})
	}
	annotate(w, get(w, &coordinationv1.Lease{}, "db-mysql"), protocol.RecordAnnotation, record)
}

// start makes a member healthy, on the newest my.cnf.
func (w *world) start(ordinal int) {
	w.Helper()
	pod, hash := w.pod(ordinal), protocol.ConfigHash(w.config(protocol.MyCnfKey))
	_, version, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
	report := protocol.Report{
		Role: protocol.Follower, Ready: true, Term: 1, Version: version, Config: hash, CheckedConfig: hash,
		Started: time.Now(), Precheck: &protocol.UpgradePrecheck{}, Features: protocol.KnownFeatures(),
	}
	if ordinal == w.leader {
		report.Role = protocol.Leader
	}
	w.patchStatus(pod, pod.Name, `{phase: Running, conditions: [{type: Ready, status: "True"}]}`)
	annotate(w, pod, protocol.ReportAnnotation, report)
}

func (w *world) report(ordinal int, change func(*protocol.Report)) {
	w.Helper()
	pod := w.pod(ordinal)
	report, err := protocol.Decode[protocol.Report](pod.Annotations[protocol.ReportAnnotation])
	w.must(err)
	change(&report)
	annotate(w, pod, protocol.ReportAnnotation, report)
}
