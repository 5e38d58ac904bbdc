//go:build sandbox

package e2e

import (
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// keepingSessions adds to a step that nobody who uses the gateway notices it: neither an idle session nor a busy one, on
// either port.
func keepingSessions(step func(*testing.T, *harness.Cluster)) func(*testing.T, *harness.Cluster) {
	return func(t *testing.T, cluster *harness.Cluster) {
		writer, reader := cluster.Gateway(t, protocol.MysqlPort), cluster.Gateway(t, protocol.ProxyReadPort)
		idleWriters, idleReaders := writer.Sessions(t, 3), reader.Sessions(t, 3)
		closed := cluster.GatewayTotal(t, "risso_gateway_closed_sessions_total")
		// Only a leader accepts this, and it leaves the step free to compare the members.
		stopWriting := writer.KeepBusy(t, 2, "DELETE FROM busy_rows")
		stopReading := reader.KeepBusy(t, 4, "SELECT SLEEP(0.02)")

		step(t, cluster)
		for _, stop := range []func() harness.Busy{stopWriting, stopReading} {
			if busy := stop(); len(busy.Failures) > 0 {
				t.Errorf("%d statements failed: %v", len(busy.Failures), busy.Failures)
			} else {
				t.Logf("%d statements succeeded, and the slowest took %s", busy.Succeeded, busy.LongestWait)
			}
		}
		if writers, readers := harness.Survivors(t, idleWriters), harness.Survivors(t, idleReaders); writers+readers < 6 {
			t.Errorf("of three each, %d idle writers and %d idle readers are left", writers, readers)
		}
		if now := cluster.GatewayTotal(t, "risso_gateway_closed_sessions_total"); now > closed {
			t.Errorf("the gateways have closed %d sessions", now-closed)
		}
	}
}

func checkGatewayRoutes(t *testing.T, cluster *harness.Cluster) {
	binding := cluster.Secret(t, cluster.Names.AppSecret())
	writer := verifying(t, cluster.Gateway(t, protocol.MysqlPort), binding[protocol.AuthorityKey], string(binding["gateway-host"]))
	writer.Run(t, "CREATE TABLE IF NOT EXISTS busy_rows (id SERIAL)")
	harness.Must(t, writer.Expect("SELECT @@hostname", cluster.Leader(t)))
	cluster.Gateway(t, protocol.ProxyReadPort).Await(t, "SELECT @@read_only", "1")

	_, err := writer.Sessions(t, 1)[0].ExecContext(t.Context(), "SET @pinned = 1")
	harness.Must(t, err)
	cluster.Plugin().Expect(t, "status", "Writes through the gateway", "1 pinned", "UserVariable")
}
