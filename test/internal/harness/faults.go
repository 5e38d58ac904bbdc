package harness

import (
	"strings"
	"testing"
)

// KillNode powers a node off.
func (s *Sandbox) KillNode(t *testing.T, node string) (start func()) {
	t.Helper()
	return s.nodeFault(t, node, "kill", "start")
}

// CutNode unplugs a node's network. Its pods go on running.
func (s *Sandbox) CutNode(t *testing.T, node string) (heal func()) {
	t.Helper()
	return s.nodeFault(t, node, "cut", "heal")
}

func (s *Sandbox) nodeFault(t *testing.T, node, fault, repair string) func() {
	t.Helper()
	number := strings.TrimPrefix(node, "node")
	undo := undoAtEnd(t, func() { s.do(t, "node", number, repair) })
	s.do(t, "node", number, fault)
	return undo
}

// Cordon marks a node unschedulable.
func (s *Sandbox) Cordon(t *testing.T, node string) (uncordon func()) {
	t.Helper()
	s.Kubectl(t, "cordon", node)
	return undoAtEnd(t, func() { s.Kubectl(t, "uncordon", node) })
}

// Drain cordons a node and evicts its pods, and returns once they have gone.
func (s *Sandbox) Drain(t *testing.T, node string) (uncordon func()) {
	t.Helper()
	uncordon = undoAtEnd(t, func() { s.Kubectl(t, "uncordon", node) })
	s.Kubectl(t, "drain", node, "--delete-emptydir-data", "--force", "--timeout", (StopTime + StartTime).String())
	return uncordon
}

// StopAPIServer kills the API server.
func (s *Sandbox) StopAPIServer(t *testing.T) (start func()) {
	t.Helper()
	s.do(t, "apiserver", "stop")
	return undoAtEnd(t, func() { s.do(t, "apiserver", "start") })
}
