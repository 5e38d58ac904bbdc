package harness

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	shownMemberLines   = 25
	shownOperatorLines = 5
	shownLineLength    = 400
	shownEvents        = 40
)

// diagnoseFailure prints, once, what you need to understand a failure, and keeps the whole logs in dist/logs.
func (n *Namespace) diagnoseFailure(t *testing.T) {
	t.Helper()
	if !t.Failed() || n.diagnosed {
		return
	}
	n.diagnosed = true
	var state strings.Builder
	for _, describe := range []func(*strings.Builder) error{n.describeClusters, n.describeRecords, n.describePods, n.describeEndpoints, n.describeEvents} {
		if err := describe(&state); err != nil {
			fmt.Fprintf(&state, "\n--- not available: %v\n", err)
		}
	}

	directory := filepath.Join(n.repository, "dist", "logs", t.Name())
	Must(t, os.RemoveAll(directory))
	Must(t, os.MkdirAll(directory, 0o755))
	Must(t, os.WriteFile(filepath.Join(directory, "state.txt"), []byte(state.String()), 0o644))
	logs := n.Logs(t)
	for _, name := range slices.Sorted(maps.Keys(logs)) {
		Must(t, os.WriteFile(filepath.Join(directory, strings.ReplaceAll(name, "/", "_")), []byte(logs[name]), 0o644))
		describeLog(&state, name, logs[name])
	}
	t.Logf("the namespace %s:\n%s\nThe whole logs are in %s", n.Name, &state, directory)
}

func describeLog(out *strings.Builder, name, log string) {
	if log == "" {
		return
	}
	count := shownMemberLines
	if strings.HasPrefix(name, OperatorNamespace) {
		count = shownOperatorLines
	}
	fmt.Fprintf(out, "\n--- end of %s\n", name)
	for _, line := range last(slices.Collect(strings.Lines(log)), count) {
		_, text := parseLogLine(line)
		fmt.Fprintf(out, "%.*s\n", shownLineLength, strings.TrimSpace(text))
	}
}

func (n *Namespace) describeClusters(out *strings.Builder) error {
	var clusters v1alpha1.MysqlClusterList
	if err := n.List(&clusters); err != nil {
		return err
	}
	for _, cluster := range clusters.Items {
		status, err := yaml.Marshal(cluster.Status)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\n--- status of %s, at generation %d\n%s", cluster.Name, cluster.Generation, status)
	}
	return nil
}

func (n *Namespace) describeRecords(out *strings.Builder) error {
	var leases coordinationv1.LeaseList
	err := n.List(&leases)
	for _, lease := range leases.Items {
		fmt.Fprintf(out, "\n--- record in %s\n%s\n", lease.Name, lease.Annotations[protocol.RecordAnnotation])
	}
	return err
}

func (n *Namespace) describePods(out *strings.Builder) error {
	var pods corev1.PodList
	err := n.List(&pods)
	for _, pod := range pods.Items {
		fmt.Fprintf(out, "\n--- pod %s: %s on %q at %q, role %q, readable %q\n", pod.Name, pod.Status.Phase,
			pod.Spec.NodeName, pod.Status.PodIP, pod.Labels[protocol.RoleLabel], pod.Labels[protocol.ReadableLabel])
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			fmt.Fprintf(out, "%s: ready %t, %d restarts", container.Name, container.Ready, container.RestartCount)
			if waiting := container.State.Waiting; waiting != nil {
				fmt.Fprintf(out, ", %s %s", waiting.Reason, waiting.Message)
			}
			out.WriteString("\n")
		}
		fmt.Fprintf(out, "report: %s\n", pod.Annotations[protocol.ReportAnnotation])
	}
	return err
}

func (n *Namespace) describeEndpoints(out *strings.Builder) error {
	var list discoveryv1.EndpointSliceList
	err := n.List(&list)
	out.WriteString("\n--- endpoints\n")
	for _, slice := range list.Items {
		var addresses []string
		for _, endpoint := range slice.Endpoints {
			addresses = append(addresses, endpoint.Addresses...)
		}
		fmt.Fprintf(out, "%s: %s\n", slice.Labels[discoveryv1.LabelServiceName], strings.Join(addresses, " "))
	}
	return err
}

func (n *Namespace) describeEvents(out *strings.Builder) error {
	events, err := n.Events()
	out.WriteString("\n--- Events\n")
	routine := func(event corev1.Event) bool {
		return event.Type == corev1.EventTypeNormal && event.InvolvedObject.Kind != clusterKind
	}
	for _, event := range last(slices.DeleteFunc(events, routine), shownEvents) {
		fmt.Fprintf(out, "%s %s %s %s: %s\n", event.CreationTimestamp.UTC().Format(time.TimeOnly),
			event.Type, event.InvolvedObject.Name, event.Reason, event.Message)
	}
	return err
}

func last[Item any](items []Item, count int) []Item { return items[max(len(items)-count, 0):] }
