package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pkg/errors"
)

// InstallFirstRelease puts the operator and the CRDs that hack/first-release built in place of the working tree's.
// The upgrade is a `helm upgrade` to the working tree's chart, with the values that it had.
func (s *Sandbox) InstallFirstRelease(t *testing.T) (upgrade func()) {
	t.Helper()
	const repository, tag = "localhost/mysql-operator", "first-release"
	directory := filepath.Join(s.repository, "dist", tag)
	_, err := os.Stat(directory)
	Must(t, errors.Wrap(err, "the first release is not built: run hack/first-release"))
	charts, err := filepath.Glob(filepath.Join(directory, "*.tgz"))
	if err != nil || len(charts) != 1 {
		t.Fatalf("the first release holds the charts %q (%v)", charts, err)
	}
	s.do(t, "load", filepath.Join(directory, "mysql-operator.tar"))

	values := s.helm(t, "", "get", "values", operatorRelease, "--output=yaml")
	install := func(chart string, flags ...string) {
		s.helm(t, values, append([]string{"upgrade", operatorRelease, chart, "--reset-values", "--values=-", "--force-conflicts", "--wait"}, flags...)...)
		s.awaitOneOperator(t)
	}
	upgrade = undoAtEnd(t, func() { install(filepath.Join(s.repository, "charts", "mysql-operator")) })
	install(charts[0], "--set-string=image.repository="+repository+",image.tag="+tag)
	return upgrade
}

// awaitOneOperator waits for the previous operator to go. Helm does not, and it would still act on a new cluster.
func (s *Sandbox) awaitOneOperator(t *testing.T) {
	t.Helper()
	image := s.OperatorImage(t)
	Await(t, StopTime, "only "+image+" to run", func() error {
		running := s.Kubectl(t, "get", "pods", "--namespace", OperatorNamespace, "--output=jsonpath={.items[*].spec.containers[0].image}")
		if strings.TrimSpace(strings.ReplaceAll(running, image, "")) != "" {
			return errors.Errorf("the pods run %s", running)
		}
		return nil
	})
}
