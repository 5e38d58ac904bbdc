//go:build sandbox

package bench

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

// A hindrance holds the followers back while sysbench runs. Its result is called once the pause has been measured.
type hindrance func(t *testing.T, cluster *harness.Cluster) (release func())

// killHinderedLeader is one run. It looks for every acknowledged row as soon as writes are back.
func killHinderedLeader(t *testing.T, cluster *harness.Cluster, pause *figure, hinder hindrance) *harness.Load {
	writer := cluster.Writer(t)
	sysbench, load := harness.StartSysbench(t, writer, sysbenchThreads), harness.StartLoad(t, writer)
	mysqld := cluster.Mysqld(t, cluster.Leader(t))
	release := hinder(t, cluster)
	pause.record(t, timePauseNow(t, load, func() { mysqld.Kill(t) }))
	release()
	sysbench.Stop()
	load.Stop()
	harness.Must(t, load.CheckRows(writer))
	return load
}

func measureHindered(t *testing.T, pause *figure, hinder hindrance) {
	cluster := newCluster(t)
	for run := range *runs {
		cluster.Step(t, strconv.Itoa(run+1), func(t *testing.T) {
			load := killHinderedLeader(t, cluster, pause, hinder)
			cluster.AwaitHealthy(t)
			cluster.CheckData(t, load)
		})
	}
}

func TestLagStarvedFollowers(t *testing.T) {
	measureHindered(t, newFigure("Followers had a tenth of a core for a minute", 2*time.Second), func(t *testing.T, cluster *harness.Cluster) func() {
		var lifts []func()
		for _, follower := range cluster.Followers(t) {
			lifts = append(lifts, cluster.LimitCPU(t, follower, 0.1))
		}
		time.Sleep(time.Minute)
		for _, lift := range lifts {
			lift()
		}
		return nothingToUndo
	})
}

func TestLagBlockedAppliers(t *testing.T) {
	const readersStay = 90 * time.Second
	measureHindered(t, newFigure("Readers block both appliers", 2*time.Second), func(t *testing.T, cluster *harness.Cluster) func() {
		writer := cluster.Writer(t).Patient()
		writer.Run(t, "CREATE TABLE IF NOT EXISTS report (id INT PRIMARY KEY)")
		ctx, leave := context.WithTimeout(t.Context(), readersStay)
		var followers []harness.Login
		for _, member := range cluster.Followers(t) {
			follower, reader := cluster.Root(t, member), writer
			follower.Await(t, "SELECT COUNT(*) FROM app.report", "0")
			reader.Address, followers = follower.Address, append(followers, follower)
			reading, err := reader.Pool(t).BeginTx(ctx, nil)
			harness.Must(t, err)
			_, err = reading.ExecContext(ctx, "SELECT * FROM report")
			harness.Must(t, err)
		}
		writer.Run(t, "ALTER TABLE report FORCE")
		for _, follower := range followers {
			follower.Await(t, "SELECT COUNT(*) > 0 FROM performance_schema.metadata_locks WHERE object_name = 'report' AND lock_status = 'PENDING'", "1")
		}
		time.Sleep(time.Second / 2) // acknowledged writes pile up behind the ALTER
		return leave
	})
}

// TestLagLongStatement makes a cluster for each run, which is quicker than to wait for the followers.
func TestLagLongStatement(t *testing.T) {
	pause := newFigure("Both followers are far behind on one statement", 15*time.Second)
	for run := range *runs {
		t.Run(strconv.Itoa(run+1), func(t *testing.T) { killHinderedLeader(t, newCluster(t), pause, updateKeylessTable) })
	}
}

// updateKeylessTable takes the leader seconds. A follower scans the table again for each of the statement's row events.
func updateKeylessTable(t *testing.T, cluster *harness.Cluster) func() {
	const rows, headStart = 100_000, 2 * time.Second
	writer := cluster.Writer(t).Patient()
	writer.Run(t, "CREATE TABLE keyless (number INT, version INT, filler VARBINARY(200))")
	writer.Run(t, fmt.Sprintf(`INSERT INTO keyless WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 999)
		SELECT 1000 * a.n + b.n, 0, RANDOM_BYTES(200) FROM numbers a, numbers b WHERE a.n < %d`, rows/1000))
	followers := cluster.Followers(t)
	for _, member := range followers {
		cluster.Root(t, member).Await(t, "SELECT COUNT(*) FROM app.keyless", strconv.Itoa(rows))
	}
	writer.Run(t, "UPDATE keyless SET version = 1")
	time.Sleep(headStart)
	progress := func(member string) string {
		applied, err := cluster.Root(t, member).Query("SELECT MAX(trx_rows_modified) FROM information_schema.innodb_trx")
		if err != nil {
			return "unknown"
		}
		return applied[0]
	}
	for _, member := range followers {
		if cluster.Root(t, member).Run(t, "SELECT version FROM app.keyless LIMIT 1") != "0" {
			t.Fatalf("%s has applied the statement already, so this would measure no backlog", member)
		}
	}
	return func() {
		t.Logf("once writes were back, the followers had changed %s and %s of the %d rows", progress(followers[0]), progress(followers[1]), rows)
	}
}

// TestBacklogBoundCost changes the order of the two in each run, so that a drift in the host's speed cancels out.
func TestBacklogBoundCost(t *testing.T) {
	const bounded, unbounded, span = "1s", "0s", 8 * time.Second
	cluster := newCluster(t)
	rates, order := map[string][]float64{}, []string{bounded, unbounded}
	for run := range *runs {
		for _, bound := range order {
			cluster.Edit(t, "failover: {maxBacklog: "+bound+"}")
			cluster.AwaitHealthy(t)
			rate, catchUp := commitRate(t, cluster, span)
			t.Logf("run %d, maxBacklog %s: %.0f transactions a second, and the followers needed %s s more", run+1, bound, rate, seconds(catchUp))
			rates[bound] = append(rates[bound], rate)
		}
		slices.Reverse(order)
	}
	with, without := median(rates[bounded]), median(rates[unbounded])
	notes = append(notes, fmt.Sprintf("Transactions a second with maxBacklog %s: %.0f of %.0f, and with %s %.0f of %.0f: it costs %.1f%% (target 2)",
		bounded, with, rates[bounded], unbounded, without, rates[unbounded], 100*(1-with/without)))
}

// commitRate also returns how long the followers then took to catch up, which shows whether they had kept up.
func commitRate(t *testing.T, cluster *harness.Cluster, span time.Duration) (rate float64, catchUp time.Duration) {
	leader := cluster.Root(t, cluster.Leader(t))
	commits := func() (float64, time.Time) {
		var name string
		var count float64
		_, err := fmt.Sscan(leader.Run(t, "SHOW GLOBAL STATUS LIKE 'Com_commit'"), &name, &count)
		harness.Must(t, err)
		return count, time.Now()
	}
	sysbench := harness.StartSysbench(t, cluster.Writer(t), sysbenchThreads)
	time.Sleep(warmUp)
	before, start := commits()
	time.Sleep(span)
	after, end := commits()
	sysbench.Stop()
	written := leader.Run(t, "SELECT @@gtid_executed")
	for _, member := range cluster.Followers(t) {
		harness.Must(t, cluster.Root(t, member).Patient().Expect("SELECT WAIT_FOR_EXECUTED_GTID_SET('"+written+"')", "0"))
	}
	return (after - before) / end.Sub(start).Seconds(), time.Since(end)
}
