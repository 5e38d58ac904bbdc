//go:build sandbox

package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

var (
	seed   = flag.Uint64("seed", 1, "fixes what is drawn, though not how the cluster's own timing meets it")
	faults = flag.Int("faults", 200, "how many to inject")
)

const (
	// An episode is this many faults, each begun at most longestGap after the last. Then the cluster must heal.
	episodeFaults = 10
	longestGap    = 4 * time.Second
	// faultsForAllKinds is so many that a kind which never came up must be broken.
	faultsForAllKinds = 200
	// healTime allows for the kubelet, which waits up to five minutes to start a container that has often been killed.
	healTime = 8 * time.Minute
)

func TestChaos(t *testing.T) {
	namespace := harness.NewNamespace(t)
	s3 := namespace.StartS3(t)
	storage := namespace.UseS3(t, s3, s3.Plain())
	cluster := namespace.NewCluster(t, "db", "{failover: {stallTimeout: 8s}, backup: {archiveBinlogs: true, storage: "+storage+"}}")
	cluster.AwaitHealthy(t)
	cluster.StartBackup(t, "base", v1alpha1.Retain)
	cluster.AwaitBackup(t, "base", v1alpha1.BackupSucceeded)

	var loads []*harness.Load
	counts, injected, overlapping, acknowledged := map[string]int{}, 0, 0, 0
	for planned := 0; planned < *faults; planned += episodeFaults {
		number := 1 + planned/episodeFaults
		namespace.Step(t, fmt.Sprint("episode ", number), func(t *testing.T) {
			load := harness.StartLightLoad(t, cluster.Writer(t))
			e := newEpisode(t, cluster, rand.New(rand.NewPCG(*seed, uint64(number))))
			e.run(min(episodeFaults, *faults-planned))
			awaitHealing(t, cluster)
			load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
			cluster.CheckData(t, load)
			for _, name := range e.injected {
				counts[name]++
			}
			loads, injected, overlapping = append(loads, load), injected+len(e.injected), overlapping+e.overlapping
			acknowledged += load.AcknowledgedAfter(time.Time{})
		})
	}
	checkRows := func(t *testing.T, login harness.Login) {
		for _, load := range loads {
			harness.Must(t, load.CheckRows(login))
		}
	}
	checkRows(t, cluster.Writer(t))
	namespace.Step(t, "the archive restores every row", func(t *testing.T) {
		end := time.Now()
		cluster.Writer(t).Run(t, "INSERT INTO writes VALUES (0, 0)")
		cluster.AwaitRestorable(t, end)
		restored := namespace.NewCluster(t, "restored", "{replicas: 1, restoreFrom: {backupName: base, until: latest}}")
		restored.AwaitRestore(t)
		restored.AwaitHealthy(t)
		checkRows(t, restored.Writer(t))
	})
	t.Logf("seed %d: %d faults, %d of them begun during another; %d acknowledged rows; %d terms",
		*seed, injected, overlapping, acknowledged, cluster.AwaitLeaderAfter(t, 0).Term)
	for _, f := range allFaults {
		if t.Logf("%4d  %s", counts[f.name], f.name); counts[f.name] == 0 && injected >= faultsForAllKinds {
			t.Errorf("%q could never be injected", f.name)
		}
	}
}

// awaitHealing returns once the cluster has been healthy for a moment, so that no status from before a fault passes.
func awaitHealing(t *testing.T, cluster *harness.Cluster) {
	const steady = 3 * time.Second
	start := time.Now()
	since := start
	harness.Await(t, healTime, "the cluster to heal unaided", func() error {
		if err := checkAtRest(cluster); err != nil {
			since = time.Now()
			return err
		}
		if time.Since(since) < steady {
			return errors.New("it has only just become healthy")
		}
		return nil
	})
	t.Logf("healed after %.0f s", since.Sub(start).Seconds())
}

func checkAtRest(cluster *harness.Cluster) error {
	var backups v1alpha1.MysqlBackupList
	if err := cluster.List(&backups); err != nil {
		return err
	}
	for _, backup := range backups.Items {
		if !backup.Status.Finished() {
			return errors.Errorf("the backup %s is %s: %s", backup.Name, backup.Status.State, backup.Status.Message)
		}
	}
	return cluster.CheckHealthy()
}
