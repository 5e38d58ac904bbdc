//go:build sandbox

package e2e

import (
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestHighAvailability takes one cluster through a fault of each kind. Every step begins and ends with a healthy cluster.
// Its faults reach whole nodes, and several steps depend on timing, so it runs beside no other scenario.
func TestHighAvailability(t *testing.T) {
	cluster := newFailoverCluster(t)
	cluster.Step(t, "never written to, twice", func(t *testing.T) { checkFailoversBeforeAnyWrite(t, cluster) })
	runUnderLoad(t, cluster, []scenario{
		// Neither of these may restart or rebuild a member. They come first, because they read the Events since the cluster began.
		{"dynamic keys, and labels", undisturbed(checkDynamicSettings)},
		{"short cuts", checkShortCuts},

		// Handovers.
		{"switchover with a pool", checkSwitchover},
		{"pod deleted", checkDeletedLeader},

		// Failovers.
		{"mysqld killed", checkKilledLeader},
		{"cut off with a client beside it", checkCutLeader},
		{"frozen", checkFrozenLeader},
		{"node lost", checkLostNode},

		// Repairs.
		{"errant transaction", checkErrantTransaction},
		{"Lease deleted", checkLostLease},
	})
	// Nothing slows commits in this step. On a busy host, its followers would never catch up with the full load.
	runUnder(t, cluster, harness.StartLightLoad, []scenario{{"lag limit", undisturbed(checkLagLimit)}})
	runWorkloads(t, cluster, []workload{
		{"an outside replica cannot acknowledge", checkOutsideReplica},
		{"a cordon waits for a long write", checkCordonWaits},
		{"an unlogged import is named and kept", checkUnloggedImport},
		{"slow followers slow commits", checkSlowFollowers},
	})
	cluster.Step(t, "quorum lost", func(t *testing.T) { checkLostQuorum(t, cluster) })
}
