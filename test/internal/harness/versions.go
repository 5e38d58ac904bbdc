package harness

import (
	"fmt"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ServeVersions runs the chart's version service in this namespace, recommending these releases, and returns its endpoint.
func (n *Namespace) ServeVersions(t *testing.T, releases ...string) string {
	t.Helper()
	var entries string
	for _, release := range releases {
		entries += fmt.Sprintf(`%q: {"imagePath": %q, "status": "recommended"},`, release, n.MysqlImage(t, release))
	}
	return n.ServeCatalogue(t, fmt.Sprintf(`{"mysql": {%s}}`, entries[:len(entries)-1]))
}

// ServeCatalogue does so for a catalogue in JSON.
func (n *Namespace) ServeCatalogue(t *testing.T, catalogue string) string {
	t.Helper()
	args := []string{
		"template", "versions", filepath.Join(n.repository, "charts", "mysql-operator"), "--namespace", n.Name,
		"--show-only=templates/version-service.yaml", "--values=-", "--set=versionService.enabled=true",
		"--set-json=versionService.catalogue=" + catalogue,
	}
	values := n.runTool(t, "", "helm", "get", "values", operatorRelease, "--namespace", OperatorNamespace, "--output=yaml")
	n.Apply(t, n.runTool(t, values, "helm", args...))

	var services corev1.ServiceList
	Must(t, n.List(&services, client.MatchingLabels{"app.kubernetes.io/instance": "versions"}))
	name := services.Items[0].Name
	n.Kubectl(t, "rollout", "status", "--namespace", n.Name, "deployment/"+name, "--timeout", StartTime.String())
	return "http://" + name + "." + n.Name
}
