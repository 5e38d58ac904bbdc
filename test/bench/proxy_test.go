//go:build sandbox

package bench

import (
	"fmt"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestThroughHAProxy has two clients that connect for each write.
func TestThroughHAProxy(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "bench", fmt.Sprintf("haproxy: {enabled: true, image: %q}", namespace.HAProxyImage(t, "2.6.0"))+harness.OnePerNode)
	cluster.AwaitHealthy(t)
	for _, event := range []struct {
		name   string
		happen event
	}{{"Switchover", switchOver}, {"Leader's mysqld killed", killLeader}} {
		pause := newFigure(event.name+", through HAProxy", 0)
		var written, failed, refused int
		for run := range *runs {
			cluster.Step(t, fmt.Sprint(event.name, " ", run+1), func(t *testing.T) {
				load := harness.StartConnectingLoad(t, cluster.Proxy(t, protocol.MysqlPort))
				start := time.Now()
				event.happen(t, cluster, cluster.AwaitLeaderAfter(t, 0))
				load.AwaitWriteAfter(t, time.Now().Add(warmUp), cluster.FailoverTime(t))
				pause.record(t, load.LongestGap(start, time.Now()))
				cluster.AwaitHealthy(t)
				cluster.CheckData(t, load)
				written, failed, refused = written+load.AcknowledgedAfter(time.Time{}), failed+len(load.Failures()), refused+len(load.ConnectErrors())
			})
		}
		notes = append(notes, fmt.Sprintf("%s: %d writes succeeded and %d failed, %d of those before logging in", pause.name, written, failed, refused))
	}
}
