//go:build sandbox

package bench

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// proxy is the gateway or HAProxy, in one cluster that has both.
type proxy struct {
	name, component, process string
	login                    func(t *testing.T, port int) harness.Login
	binding                  harness.Binding
}

func (p proxy) writer(t *testing.T) harness.Login { return p.login(t, protocol.MysqlPort) }

// withBothProxies gives each the same limits.
func withBothProxies(t *testing.T, pods int, spec string) (*harness.Cluster, []proxy) {
	namespace := harness.NewNamespace(t)
	const resources = "resources: {limits: {cpu: 2, memory: 1Gi}, requests: {cpu: 100m, memory: 128Mi}}"
	cluster := namespace.NewCluster(t, "bench", fmt.Sprintf("gateway: {enabled: true, replicas: %d, %s}\nhaproxy: {enabled: true, replicas: %[1]d, %[2]s, image: %q}\n%s",
		pods, resources, namespace.HAProxyImage(t, "2.6.0"), spec))
	cluster.AwaitHealthy(t)
	binding := harness.Binding(cluster.Secret(t, cluster.Names.AppSecret()))
	return cluster, []proxy{
		{"the gateway", "gateway", "mysql-operator", cluster.Gateway, binding.ThroughGateway()},
		{"HAProxy", "proxy", "haproxy", cluster.Proxy, binding.Through(cluster.Names, cluster.Names.Base()+"-haproxy")},
	}
}

func TestGatewayErrors(t *testing.T) {
	const switchovers = 20
	sandbox := harness.Connect(t)
	cluster, proxies := withBothProxies(t, 2, fmt.Sprintf("mysqlOpts: {image: %q}", sandbox.MysqlImage(t, "8.4.0")))
	endpoint := cluster.ServeVersions(t, "8.4.2")
	var pools []*harness.Pools
	var sysbenches []*harness.Sysbench
	for _, p := range proxies {
		// The rate leaves a restarted member enough of a small host to catch up.
		job := harness.SysbenchJob{Script: "oltp_read_write", Threads: 4, Rate: 10, Strict: true, Certificates: cluster.Secret(t, cluster.Names.TLSSecret())}
		sysbenches, pools = append(sysbenches, job.Start(t, p.writer(t))), append(pools, cluster.StartPools(t, p.binding))
	}
	settle := func() {
		cluster.AwaitHealthy(t)
		for i := range proxies {
			pools[i].AwaitWork(t)
			sysbenches[i].AwaitCommits(t)
		}
	}
	for range switchovers {
		switchOver(t, cluster, cluster.AwaitLeaderAfter(t, 0))
		settle()
	}
	cluster.Plugin().Expect(t, "restart", "every pod was replaced")
	settle()
	cluster.Edit(t, fmt.Sprintf("upgradeOptions: {apply: recommended, schedule: '@every 3s', soak: 5s, versionServiceEndpoint: %q}", endpoint))
	harness.Await(t, 3*harness.StartTime, "the upgrade", func() error {
		if status := cluster.Object(t).Status; status.Version != "8.4.2" {
			return errors.New(status.LastOperation.Message)
		}
		return nil
	})
	settle()

	for i, p := range proxies {
		succeeded, failures := pools[i].Outcome()
		t.Logf("through %s: %v %q", p.name, failures[:min(len(failures), 5)], sysbenches[i].Failures())
		notes = append(notes, fmt.Sprintf("Errors in %d switchovers, a restart and an upgrade, through %s: %d in the pools beside %v requests, and sysbench ended %d times in %d transactions",
			switchovers, p.name, len(failures), succeeded, len(sysbenches[i].Failures()), sysbenches[i].Transactions()))
	}
	notes = append(notes, fmt.Sprintf("  The gateway (target 0 errors) moved %d sessions, closed %d, and has %d pinned", cluster.GatewayTotal(t, "risso_gateway_moves_total"),
		cluster.GatewayTotal(t, "risso_gateway_closed_sessions_total"), cluster.GatewayTotal(t, "risso_gateway_pinned_sessions")))
}

// TestGatewayCrashes loses only a node without a proxy, since no session outlives the pod that it is connected to.
func TestGatewayCrashes(t *testing.T) {
	const idle = 100
	cluster, proxies := withBothProxies(t, 1, "mysqlOpts: {mysqlConf: {max_connections: 500}}"+harness.OnePerNode)
	for _, event := range []struct {
		name   string
		happen event
	}{{"a killed mysqld", killLeader}, {"a lost node", onLeadersNode(cluster.KillNode)}} {
		survivors := make([]int, len(proxies))
		for run := range *runs {
			cluster.Step(t, fmt.Sprint(event.name, " ", run+1), func(t *testing.T) {
				leadAwayFromProxies(t, cluster)
				var sessions [][]*sql.Conn
				for _, p := range proxies {
					sessions = append(sessions, p.writer(t).Sessions(t, idle))
				}
				undo := event.happen(t, cluster, cluster.AwaitLeaderAfter(t, 0))
				for i := range proxies {
					survivors[i] += harness.Survivors(t, sessions[i])
				}
				undo()
				cluster.AwaitHealthy(t)
			})
		}
		notes = append(notes, fmt.Sprintf("Idle sessions that survive %s, of %d: %d through the gateway (target: all), and %d through HAProxy",
			event.name, idle**runs, survivors[0], survivors[1]))
	}
}

func leadAwayFromProxies(t *testing.T, cluster *harness.Cluster) {
	taken := slices.Concat(cluster.PodsOf(t, "gateway"), cluster.PodsOf(t, "proxy"))
	for _, member := range cluster.Members(t) {
		node := cluster.Pod(t, member).Spec.NodeName
		if slices.ContainsFunc(taken, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node }) {
			continue
		}
		if member != cluster.Leader(t) {
			cluster.Request(t, protocol.Switchover, member)
			cluster.AwaitHealthy(t)
		}
		return
	}
	t.Fatal("every node has a proxy")
}

// TestGatewayPause takes the longest that any busy session has waited for one insert. Every session is on the leader when
// the switchover begins, and the idle ones have last inserted a row, so the gateway has to ask each for its ID.
func TestGatewayPause(t *testing.T) {
	const sessions, busy, insert = 1000, 32, "INSERT INTO busy_rows () VALUES ()"
	cluster, proxies := withBothProxies(t, 2, "mysqlOpts: {mysqlConf: {max_connections: 1200}}"+harness.OnePerNode)
	cluster.Writer(t).Run(t, "CREATE TABLE busy_rows (id SERIAL)")
	pauses := []*figure{newFigure("Switchover with 1,000 sessions, through the gateway", 500*time.Millisecond), newFigure("  and through HAProxy", 0)}
	failures := make([]int, len(proxies))
	for run := range *runs {
		for i, p := range proxies {
			cluster.Step(t, fmt.Sprint(p.name, " ", run+1), func(t *testing.T) {
				idle := p.writer(t).Sessions(t, sessions-busy)
				for _, session := range idle {
					_, err := session.ExecContext(t.Context(), insert)
					harness.Must(t, err)
				}
				stop := p.writer(t).KeepBusy(t, busy, insert)
				time.Sleep(warmUp)
				switchOver(t, cluster, cluster.AwaitLeaderAfter(t, 0))
				time.Sleep(warmUp)
				outcome := stop()
				pauses[i].record(t, outcome.LongestWait)
				failures[i] += len(outcome.Failures) + len(idle) - harness.Survivors(t, idle)
			})
			cluster.AwaitHealthy(t)
		}
	}
	notes = append(notes, fmt.Sprintf("Errors in those switchovers: %d through the gateway, and %d through HAProxy", failures[0], failures[1]))
}

// TestGatewayThroughput takes turns between the two.
func TestGatewayThroughput(t *testing.T) {
	const threads, span = 8, 10 * time.Second
	cluster, proxies := withBothProxies(t, 1, "")
	for _, script := range []string{"oltp_point_select", "oltp_read_write"} {
		job := harness.SysbenchJob{Script: script, Threads: threads, Certificates: cluster.Secret(t, cluster.Names.TLSSecret())}
		rates, costs := make([][]float64, len(proxies)), make([][]float64, len(proxies))
		for run := range *runs + 1 {
			for i, p := range proxies {
				cluster.AwaitHealthy(t)
				process := p.processes(t, cluster)[0]
				before := process.ProcessorTime()
				rate := job.Measure(t, p.writer(t), span)
				if run > 0 { // the first warms up
					rates[i] = append(rates[i], rate)
					costs[i] = append(costs[i], float64((process.ProcessorTime()-before).Microseconds())/rate/span.Seconds())
				}
			}
		}
		notes = append(notes, fmt.Sprintf("%s, transactions a second: %.0f of %.0f through the gateway, and %.0f of %.0f through HAProxy: %.0f%% (target 90). Each took %.0f and %.0f µs of the proxy's CPU",
			script, median(rates[0]), rates[0], median(rates[1]), rates[1], 100*median(rates[0])/median(rates[1]), median(costs[0]), median(costs[1])))
	}
}

// processes returns, for each pod, the process that carries the sessions. HAProxy's worker starts after its master.
func (p proxy) processes(t *testing.T, cluster *harness.Cluster) (found []harness.Process) {
	for _, pod := range cluster.PodsOf(t, p.component) {
		all := slices.DeleteFunc(harness.ProcessesOf(&pod), func(process harness.Process) bool { return process.Name != p.process })
		found = append(found, slices.MaxFunc(all, func(a, b harness.Process) int { return a.PID - b.PID }))
	}
	return found
}

func (p proxy) residentMiB(t *testing.T, cluster *harness.Cluster) (total float64) {
	for _, process := range p.processes(t, cluster) {
		total += float64(process.Status("VmRSS")) / 1024
	}
	return total
}

// TestGatewayMemory adds up two pods, because a host may allow one process too few files for all the sessions.
func TestGatewayMemory(t *testing.T) {
	const sessions = 10_000
	cluster, proxies := withBothProxies(t, 2, "replicas: 1\nmysqlOpts: {mysqlConf: {max_connections: 10200}}")
	for _, p := range proxies {
		cluster.Step(t, p.name+" with a slow reader", func(t *testing.T) {
			resident := readSlowly(t, p.writer(t), func() float64 { return p.residentMiB(t, cluster) })
			notes = append(notes, fmt.Sprintf("MiB of %s before a result of 1 GB, and after each fifth: %.1f (target: no growth)", p.name, resident))
		})
		cluster.Step(t, p.name+" with idle sessions", func(t *testing.T) {
			idle := p.writer(t).Sessions(t, sessions)
			if answered := harness.Survivors(t, idle); answered < sessions {
				t.Fatalf("only %d sessions answer", answered)
			}
			notes = append(notes, fmt.Sprintf("MiB of %s with 10,000 idle sessions: %.0f (target 512)", p.name, p.residentMiB(t, cluster)))
		})
	}
}

// readSlowly reads 100,000 rows of 10 kB, and rests for long enough that the server could have sent them all.
func readSlowly(t *testing.T, login harness.Login, measure func() float64) []float64 {
	const total = 100_000
	ctx, cancel := context.WithTimeout(t.Context(), harness.StartTime)
	defer cancel()
	measured := []float64{measure()}
	rows, err := login.Pool(t).QueryContext(ctx, `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
		SELECT REPEAT('x', 10000) FROM n a, n b WHERE b.i <= 100`)
	harness.Must(t, err)
	defer rows.Close()
	read := 0
	for rows.Next() {
		if read++; read%(total/5) == 1 {
			time.Sleep(3 * time.Second)
		} else if read%(total/5) == 0 {
			measured = append(measured, measure())
		}
	}
	if rows.Err() != nil || read != total {
		t.Fatalf("%d rows were read (%v)", read, rows.Err())
	}
	return measured
}
