//go:build sandbox

package bench

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

// groupFlags leave every timer at its default. A server starts read-only and outside the group, since its address may have changed.
const groupFlags = "--plugin-load-add=group_replication.so --super-read-only=ON --report-host=$(hostname -i) " +
	"--group-replication-group-name=6f9d1c52-3b7e-4a08-9c41-2d5e8b7a0f13 --group-replication-start-on-boot=OFF " +
	"--group-replication-local-address=$(hostname -i):33061 --group-replication-ip-allowlist=10.244.0.0/16 --group-replication-recovery-use-ssl=ON"

// group is bare Group Replication with a single primary: no operator and no router.
type group struct {
	*harness.Namespace
	pods    []string
	primary string
}

func newGroup(t *testing.T, flags string) *group {
	namespace := harness.NewNamespace(t)
	pods := startPlainServers(t, namespace, namespace.GroupReplicationImage(t), groupFlags+" "+flags)
	g := &group{Namespace: namespace, pods: pods, primary: pods[0]}
	founder := g.login(t, g.primary)
	founder.Run(t, "SET GLOBAL group_replication_bootstrap_group = ON")
	founder.Patient().Run(t, "START GROUP_REPLICATION USER = 'root'")
	founder.Run(t, "SET GLOBAL group_replication_bootstrap_group = OFF")
	g.heal(t)
	return g
}

func (g *group) login(t *testing.T, pod string) harness.Login {
	return awaitPlainServer(t, g.Namespace, pod)
}

// logins has the primary's first.
func (g *group) logins(t *testing.T) []harness.Login {
	at := slices.Index(g.pods, g.primary)
	var logins []harness.Login
	for _, pod := range slices.Concat(g.pods[at:], g.pods[:at]) {
		logins = append(logins, g.login(t, pod))
	}
	return logins
}

// heal does an operator's work: it has every server join, and finds the primary.
func (g *group) heal(t *testing.T) {
	logins := g.logins(t)
	var seeds []string
	for _, login := range logins {
		host, _, err := net.SplitHostPort(login.Address)
		harness.Must(t, err)
		seeds = append(seeds, net.JoinHostPort(host, "33061"))
	}
	for _, login := range logins {
		if login.Expect("SELECT COUNT(*) > 0 FROM performance_schema.replication_group_members WHERE member_state = 'ONLINE'", "1") != nil {
			login.Run(t, fmt.Sprintf("SET GLOBAL group_replication_group_seeds = '%s'", strings.Join(seeds, ",")))
			login.Patient().Run(t, "START GROUP_REPLICATION USER = 'root'")
		}
	}
	for _, pod := range g.pods {
		login := g.login(t, pod)
		harness.Await(t, harness.StartTime, pod+" to see the whole group", func() error {
			return login.Expect("SELECT COUNT(*) FROM performance_schema.replication_group_members WHERE member_state = 'ONLINE'", "3")
		})
		if login.Run(t, "SELECT member_role FROM performance_schema.replication_group_members WHERE member_id = @@server_uuid") == "PRIMARY" {
			g.primary = pod
		}
	}
}

// A groupEvent is an event for a group.
type groupEvent func(t *testing.T, g *group) (undo func())

func setAsPrimary(t *testing.T, g *group) func() {
	// The successor is drawn from both sides of the primary, as clients may find it at their first try or their second.
	g.logins(t)[1+rand.IntN(2)].Patient().Run(t, "SELECT group_replication_set_as_primary(@@server_uuid)")
	return nothingToUndo
}

func killPrimary(t *testing.T, g *group) func() {
	g.Mysqld(t, g.primary).Kill(t)
	return nothingToUndo
}

func losePrimaryNode(t *testing.T, g *group) func() {
	return g.KillNode(t, g.Pod(t, g.primary).Spec.NodeName)
}

func (g *group) measure(t *testing.T, pause *figure, happen groupEvent) {
	for run := range *runs {
		g.Step(t, fmt.Sprint(run+1), func(t *testing.T) {
			load, before := harness.StartRovingLoad(t, g.logins(t)), g.primary
			var undo func()
			pause.record(t, timePause(t, load, func() { undo = happen(t, g) }))
			load.Stop()
			undo()
			g.heal(t)
			if g.primary == before {
				t.Fatalf("%s is still the primary", before)
			}
			harness.Must(t, load.CheckRows(g.login(t, g.primary)))
		})
	}
}
