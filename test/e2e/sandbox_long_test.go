//go:build sandbox && long

package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestSandbox shows, without the product, that the faults really stop a server and that lost data would be noticed.
func TestSandbox(t *testing.T) {
	const outage = time.Second
	namespace, pod := harness.NewNamespace(t), &corev1.Pod{}
	harness.Must(t, yaml.UnmarshalStrict([]byte(bareServer), &pod.Spec))
	namespace.Create(t, "bare", pod)
	awaitServer := func(t *testing.T) (login harness.Login) {
		harness.Await(t, harness.StartTime, "the server", func() error {
			address := namespace.Pod(t, "bare").Status.PodIP
			if address == "" {
				return errors.New("it has no address")
			}
			login = harness.Login{Address: harness.Address(address), User: "bare", Database: "app", Timeout: outage}
			return login.Expect("SELECT @@hostname", "bare")
		})
		return login
	}
	checkOutage := func(t *testing.T, fault func(*testing.T) (undo func())) {
		login := awaitServer(t)
		load, start := harness.StartLoad(t, login), time.Now()
		undo := fault(t)
		if _, err := login.Query("SELECT 1"); err == nil {
			t.Error("the server still answers")
		}
		undo()
		login = awaitServer(t)
		if gap := load.LongestGap(start, time.Now()); gap < outage/2 {
			t.Errorf("the longest gap was only %s", gap)
		}
		load.Stop()
		harness.Must(t, load.CheckRows(login))
	}

	namespace.Step(t, "lost rows", func(t *testing.T) {
		login := awaitServer(t)
		load := harness.StartLoad(t, login)
		harness.Fill(t, login, 5)
		load.Stop()
		before := harness.Checksums(t, login)
		login.Run(t, "TRUNCATE writes")
		if err := load.CheckRows(login); err == nil || !strings.Contains(err.Error(), "LOST") || harness.Checksums(t, login) == before {
			t.Errorf("deleted rows went unnoticed: %v", err)
		}
		if !strings.Contains(namespace.Stdout(t, "bare"), "ready for connections") {
			t.Error("the server's log was not collected")
		}
	})
	namespace.Step(t, "API server stopped", func(t *testing.T) {
		login := awaitServer(t)
		namespace.StopAPIServer(t)
		if namespace.Get("bare", pod) == nil {
			t.Error("the API server still answers")
		}
		login.Run(t, "SELECT 1")
	})
	for _, fault := range []struct {
		name   string
		inject func(*testing.T) (undo func())
	}{
		{"mysqld frozen", func(t *testing.T) func() { return namespace.Mysqld(t, "bare").Freeze(t) }},
		{"mysqld killed", func(t *testing.T) func() { namespace.Mysqld(t, "bare").Kill(t); return func() {} }},
		{"container killed", func(t *testing.T) func() { namespace.Mysqld(t, "bare").KillContainer(t); return func() {} }},
		{"node cut off", func(t *testing.T) func() { return namespace.CutNode(t, "node3") }},
		{"node lost", func(t *testing.T) func() { return namespace.KillNode(t, "node3") }},
	} {
		namespace.Step(t, fault.name, func(t *testing.T) { checkOutage(t, fault.inject) })
	}
	namespace.Step(t, "a cut silences one node and no other", func(t *testing.T) { checkCutIsExact(t, namespace) })
	namespace.Step(t, "node drained", func(t *testing.T) {
		namespace.Drain(t, "node3")
		namespace.AwaitGone(t, "bare", pod)
	})
}

// checkCutIsExact uses datagrams, because a connection would not show that packets still get through in one direction.
func checkCutIsExact(t *testing.T, namespace *harness.Namespace) {
	nodes := []string{"1", "2", "3"}
	arrives := func(node string) bool {
		listener, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "10.77.0.1:0")
		harness.Must(t, err)
		defer listener.Close()
		send := fmt.Sprintf("echo >/dev/udp/%s", strings.Replace(listener.LocalAddr().String(), ":", "/", 1))
		harness.Must(t, namespace.Do("node", node, "exec", "bash", "-c", send))
		harness.Must(t, listener.SetDeadline(time.Now().Add(2*time.Second)))
		_, _, err = listener.ReadFrom(make([]byte, 1))
		return err == nil
	}
	for _, cut := range nodes {
		heal := namespace.CutNode(t, "node"+cut)
		for _, node := range nodes {
			if got := arrives(node); got != (node != cut) {
				t.Errorf("with node%s cut off, a datagram from node%s reached the control plane: %t", cut, node, got)
			}
		}
		heal()
		harness.Await(t, harness.ReactionTime, "node"+cut+" to be back", func() error {
			if !arrives(cut) {
				return errors.New("its datagram was lost")
			}
			return nil
		})
	}
}
