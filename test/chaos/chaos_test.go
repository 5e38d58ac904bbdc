//go:build sandbox

package chaos

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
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
	// replayTime is for all the transactions of a run.
	replayTime = 15 * time.Minute
	// freeDisks is more than one episode's scaling and wiping can use up.
	freeDisks = 16
)

func TestChaos(t *testing.T) {
	disks := harness.Connect(t).NewDisks(t)
	disks.Replenish(t, freeDisks)
	namespace := harness.NewNamespace(t)
	s3 := namespace.StartS3(t)
	cluster := namespace.NewCluster(t, "db", fmt.Sprintf(
		"{gateway: {enabled: true}, persistence: {storageClassName: %s}, failover: {stallTimeout: %s}, backup: {archiveBinlogs: true, storage: %s}}",
		disks.Class, stallTimeout, namespace.UseS3(t, s3, s3.Plain())))
	cluster.AwaitHealthy(t)
	namespace.Step(t, "a power loss drops only what was not synced", func(t *testing.T) { checkPowerLoss(t, cluster, disks) })
	createTables(t, cluster.Writer(t))
	others := startCopies(t, cluster)
	cluster.StartBackup(t, "base", v1alpha1.Retain)
	cluster.AwaitBackup(t, "base", v1alpha1.BackupSucceeded)

	var loads []*harness.Load
	tally := newTally(t)
	defer tally.report()
	for planned := 0; planned < *faults; planned += episodeFaults {
		number := 1 + planned/episodeFaults
		namespace.Step(t, fmt.Sprint("episode ", number), func(t *testing.T) {
			start := time.Now()
			disks.Replenish(t, freeDisks)
			work, load := startWork(t, cluster, number, tally), harness.StartLightLoad(t, cluster.Writer(t))
			e, firstFault := newEpisode(t, others, disks, rand.New(rand.NewPCG(*seed, uint64(number)))), time.Now()
			e.run(min(episodeFaults, *faults-planned))
			work.stopHeavy()
			awaitHealing(t, cluster)
			load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
			tally.addPauses(t, load, firstFault)
			work.finish(t, cluster.Writer(t))
			cluster.CheckData(t, load)
			logs := cluster.Logs(t)
			// A read replica is cloned whenever the leader lacks the binlogs that it needs, which no single fault explains.
			maps.DeleteFunc(logs, func(name, _ string) bool { return strings.Contains(name, readReplica) })
			tally.judge(t, e, work, findRemediations(logs, start))
			others.check(t, tally.remediations[clone] > 0)
			tally.acknowledged += load.AcknowledgedAfter(time.Time{})
			loads = append(loads, load)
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
		// A write moves the archive on past that moment. This one leaves the checksums alone, restored or not.
		cluster.Writer(t).Run(t, "CREATE VIEW finished AS SELECT 1")
		cluster.AwaitRestorable(t, end)
		restored := namespace.NewCluster(t, "restored", "{replicas: 1, restoreFrom: {backupName: base, until: latest}}")
		harness.Await(t, replayTime, "the archive to be replayed", func() error {
			if restore := restored.Object(t).Status.Restore; restore.State != v1alpha1.RestoreSucceeded {
				return errors.Errorf("it is %s: %s", restore.State, restore.Message)
			}
			return nil
		})
		restored.AwaitHealthy(t)
		checkRows(t, restored.Writer(t))
		if got, want := harness.Checksums(t, restored.Root(t, restored.Leader(t))), harness.Checksums(t, cluster.Root(t, cluster.Leader(t))); got != want {
			t.Errorf("the restored checksums are\n%s\nand the cluster's are\n%s", got, want)
		}
	})
	t.Logf("%d terms; the standby was seeded again %d times", cluster.AwaitLeaderAfter(t, 0).Term, others.reseeds)
	namespace.Step(t, "the standby takes over with every row", func(t *testing.T) {
		cluster.Edit(t, "readOnly: true")
		others.standby.Edit(t, "replicateFrom: null")
		others.standby.AwaitHealthy(t)
		checkRows(t, others.standby.Writer(t))
	})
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
