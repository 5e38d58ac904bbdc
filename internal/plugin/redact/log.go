package redact

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// serverLine matches a line of the agent's log or of mysqld's error log. The slow log goes to the same stream, and must be
// left out because it holds statements.
var serverLine = regexp.MustCompile(`^(time=\S+ level=|\d{4}-\d\d-\d\dT\S+ \d+ \[\w+\] \[MY-\d+\])`)

// LogFilter returns a function that keeps the safe lines of a container's log. Those lines still need Redactor.Text.
// It returns nil for the user's sidecars and for unknown containers, because nothing is known about what they print.
func LogFilter(cluster *v1alpha1.MysqlCluster, container string) func(log string) string {
	if slices.ContainsFunc(cluster.Spec.PodPolicy.Sidecars, func(sidecar corev1.Container) bool { return sidecar.Name == container }) {
		return nil
	}
	switch container {
	case "mysql":
		return keepLines(serverLine.MatchString)
	case "operator":
		// The operator logs in JSON about the clusters of every namespace, which may belong to other tenants.
		return keepLines(func(line string) bool {
			return !strings.Contains(line, `"namespace":`) || strings.Contains(line, `"namespace":"`+cluster.Namespace+`"`)
		})
	case "install-agent", "metrics", "haproxy", "guide":
		return func(log string) string { return log }
	}
	return nil
}

func keepLines(keep func(line string) bool) func(log string) string {
	return func(log string) string {
		var kept strings.Builder
		for line := range strings.Lines(log) {
			if keep(line) {
				kept.WriteString(line)
			}
		}
		return kept.String()
	}
}
