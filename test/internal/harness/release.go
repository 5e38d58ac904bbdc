package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// Release is a copy, outside the checkout, of what `make dist` wrote.
type Release struct {
	*Sandbox
	Directory string
}

// LoadRelease also puts its image on every node.
func (s *Sandbox) LoadRelease(t *testing.T) Release {
	t.Helper()
	release := Release{s, t.TempDir()}
	Must(t, os.CopyFS(release.Directory, os.DirFS(filepath.Join(s.repository, "dist", "release"))))
	s.do(t, "load", filepath.Join(release.Directory, "mysql-operator.tar"))
	return release
}

// UpgradeToChart runs `helm upgrade` with the packaged chart and no values.
func (r Release) UpgradeToChart(t *testing.T) (rollBack func()) {
	t.Helper()
	charts, err := filepath.Glob(filepath.Join(r.Directory, "*.tgz"))
	if err != nil || len(charts) != 1 {
		t.Fatalf("the release holds the charts %q (%v)", charts, err)
	}
	r.helm(t, "", "upgrade", operatorRelease, charts[0], "--reset-values", "--force-conflicts", "--wait")
	return undoAtEnd(t, func() { r.helm(t, "", "rollback", operatorRelease, "--force-conflicts", "--wait") })
}

// ApplyManifest installs the operator without Helm. Removing it leaves the CRDs and its namespace.
func (r Release) ApplyManifest(t *testing.T) (remove func()) {
	t.Helper()
	manifest := "--filename=" + filepath.Join(r.Directory, "install.yaml")
	r.Kubectl(t, "apply", manifest)
	remove = undoAtEnd(t, func() {
		r.Kubectl(t, "delete", "deployments,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings",
			"--namespace", OperatorNamespace, "--selector=app.kubernetes.io/instance="+operatorRelease)
		r.awaitNoPods(t, OperatorNamespace)
	})
	r.Kubectl(t, "rollout", "status", "--timeout", StartTime.String(), "--namespace", OperatorNamespace, "deployment/"+OperatorName)
	return remove
}

// OperatorImage returns the one that the operator's Deployment names.
func (s *Sandbox) OperatorImage(t *testing.T) string {
	t.Helper()
	return s.Kubectl(t, "get", "--namespace", OperatorNamespace, "deployment/"+OperatorName, "--output=jsonpath={.spec.template.spec.containers[0].image}")
}
