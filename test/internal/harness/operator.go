package harness

import (
	"path/filepath"
	"testing"
)

// As `sandbox deploy` installs it.
const (
	OperatorNamespace = "risso-system"
	operatorRelease   = "risso"
	OperatorName      = "risso-mysql-operator"
)

// StopOperator returns once no operator runs.
func (s *Sandbox) StopOperator(t *testing.T) (start func()) {
	t.Helper()
	kubectl := func(args ...string) {
		s.Kubectl(t, append(args, "--namespace", OperatorNamespace, "deployment/"+OperatorName)...)
	}
	kubectl("scale", "--replicas=0")
	start = undoAtEnd(t, func() {
		kubectl("scale", "--replicas=1")
		kubectl("rollout", "status", "--timeout", StartTime.String())
	})
	s.awaitNoPods(t, OperatorNamespace)
	return start
}

// UninstallOperator runs `helm uninstall`, and returns once no operator runs.
func (s *Sandbox) UninstallOperator(t *testing.T) (reinstall func()) {
	t.Helper()
	values := s.helm(t, "", "get", "values", operatorRelease, "--output=yaml")
	s.helm(t, "", "uninstall", operatorRelease, "--wait")
	reinstall = undoAtEnd(t, func() {
		// It is an upgrade if the test has installed a release of its own meanwhile, and left it there.
		chart := filepath.Join(s.repository, "charts", "mysql-operator")
		s.helm(t, values, "upgrade", "--install", operatorRelease, chart, "--reset-values", "--values=-", "--wait")
	})
	s.awaitNoPods(t, OperatorNamespace)
	return reinstall
}

func (s *Sandbox) helm(t *testing.T, input string, args ...string) string {
	t.Helper()
	return s.runTool(t, input, "helm", append(args, "--namespace", OperatorNamespace)...)
}
