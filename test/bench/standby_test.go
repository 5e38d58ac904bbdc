//go:build sandbox

package bench

import (
	"fmt"
	"testing"
	"time"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestCutOver follows docs/how-to/moving-in.md, with clients that try the other server after each failed write.
func TestCutOver(t *testing.T) {
	stop := newFigure("Writes stop in a cut-over from an outside server", 2*time.Second)
	for run := range *runs {
		t.Run(fmt.Sprint(run+1), func(t *testing.T) {
			namespace := harness.NewNamespace(t)
			server, source := namespace.StartOutside(t, "8.4.2")
			server.Exec(t, "CREATE DATABASE app")
			cluster := namespace.NewCluster(t, "bench", "replicateFrom: "+source)
			cluster.AwaitReplicating(t)
			load := harness.StartRovingLoad(t, []harness.Login{harness.OutsideRoot(server, "app"), cluster.Writer(t)})
			cluster.Edit(t, "replicateFrom: null")
			cluster.AwaitMessage(t, "the source still takes writes")
			load.AwaitWriteAfter(t, time.Now().Add(5*time.Second), harness.ReactionTime)
			began := time.Now()
			server.Exec(t, "SET GLOBAL super_read_only = ON")
			load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
			load.AwaitWriteAfter(t, time.Now().Add(2*time.Second), harness.ReactionTime)
			stop.record(t, load.LongestGap(began, time.Now()))
			cluster.AwaitHealthy(t)
			cluster.CheckData(t, load)
		})
	}
}

func TestStandbyLag(t *testing.T) {
	t.Run("a server", func(t *testing.T) {
		namespace := harness.NewNamespace(t)
		server, source := namespace.StartOutside(t, "8.4.2")
		server.Exec(t, "CREATE DATABASE app")
		standby := namespace.NewCluster(t, "standby", "replicateFrom: "+source)
		measureLag(t, newFigure("A standby is behind an outside server", time.Second), harness.OutsideRoot(server, "app"), standby, 10*time.Second)
	})
	t.Run("a cluster", func(t *testing.T) {
		namespace := harness.NewNamespace(t)
		source := namespace.NewCluster(t, "source", "")
		source.AwaitHealthy(t)
		standby := namespace.NewCluster(t, "standby", "replicateFrom: "+source.AsSource(t))
		measureLag(t, newFigure("A standby is behind a cluster", time.Second), source.Writer(t), standby, 10*time.Second)
	})
	t.Run("an archive", func(t *testing.T) {
		namespace := harness.NewNamespace(t)
		s3 := namespace.StartS3(t)
		storage := namespace.UseS3(t, s3, s3.Place)
		source := namespace.NewCluster(t, "source", "backup: {archiveBinlogs: true, storage: "+storage+"}")
		source.AwaitHealthy(t)
		source.StartBackup(t, "first", "")
		source.AwaitBackup(t, "first", v1alpha1.BackupSucceeded)
		standby := namespace.NewCluster(t, "standby", fmt.Sprintf("replicateFrom: {archive: {storage: %s, path: %s/source}}", storage, namespace.Name))
		measureLag(t, newFigure("A standby is behind an archive", time.Minute), source.Writer(t), standby, 30*time.Second)
	})
}

// measureLag records, for each run of this length, the longest that a write took to be readable on the standby's leader.
func measureLag(t *testing.T, lag *figure, writer harness.Login, standby *harness.Cluster, length time.Duration) {
	standby.AwaitReplicating(t)
	writer.Run(t, "CREATE TABLE marks (id INT PRIMARY KEY)")
	reader := standby.Writer(t).Pool(t)
	load, pool := harness.StartLoad(t, writer), writer.Pool(t)
	began, written, worst := time.Now(), []time.Time{{}}, make([]time.Duration, *runs)
	measured := length * time.Duration(*runs)
	for seen := 0; time.Since(began) < measured || seen < len(written)-1; time.Sleep(50 * time.Millisecond) {
		if time.Since(began) < measured && time.Since(written[len(written)-1]) > 500*time.Millisecond {
			_, err := pool.ExecContext(t.Context(), "INSERT INTO marks VALUES (?)", len(written))
			harness.Must(t, err)
			written = append(written, time.Now())
		}
		var newest int
		_ = reader.QueryRowContext(t.Context(), "SELECT MAX(id) FROM marks").Scan(&newest) // the table may have yet to arrive
		for ; seen < newest; seen++ {
			run := min(int(written[seen+1].Sub(began)/length), *runs-1)
			worst[run] = max(worst[run], time.Since(written[seen+1]))
		}
		if time.Since(began) > measured+harness.CopyTime {
			t.Fatalf("the standby has %d of %d marks", seen, len(written)-1)
		}
	}
	for _, run := range worst {
		lag.record(t, run)
	}
	notes = append(notes, fmt.Sprintf("%s: the clients wrote %.0f rows a second", lag.name, float64(load.AcknowledgedAfter(began))/time.Since(began).Seconds()))
}
