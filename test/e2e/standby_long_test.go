//go:build sandbox && long

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// These scenarios follow docs/how-to/disaster-recovery.md.

func TestSwitchBetweenTwoClusters(t *testing.T) {
	namespace := harness.NewNamespace(t)
	east := namespace.NewCluster(t, "east", "")
	east.AwaitHealthy(t)
	east.Writer(t).Run(t, "CREATE TABLE ticks (server CHAR(36))")
	east.Writer(t).Run(t, "CREATE EVENT tick ON SCHEDULE EVERY 1 SECOND DO INSERT INTO ticks VALUES (@@server_uuid)")
	early := harness.StartLightLoad(t, east.Writer(t))
	west := namespace.NewCluster(t, "west", "replicateFrom: "+east.AsSource(t))
	sources := map[*harness.Cluster]string{east: east.AsSource(t), west: west.AsSource(t)}
	west.AwaitReplicating(t)
	early.Stop()
	load := harness.StartLightRovingLoad(t, east.Writer(t), west.Writer(t))
	records := map[*harness.Cluster]protocol.Record{east: currentRecord(t, east), west: currentRecord(t, west)}
	if seed := west.Object(t).Status.Restore.Message; !strings.Contains(seed, "by a clone") {
		t.Errorf("the standby says: %s", seed)
	}

	for _, pair := range [][2]*harness.Cluster{{east, west}, {west, east}} {
		from, to := pair[0], pair[1]
		namespace.Step(t, fmt.Sprintf("from %s to %s, with a leader killed on each side", from.Names, to.Names), func(t *testing.T) {
			killLeader(t, to)
			to.Edit(t, "replicateFrom: null")
			to.AwaitMessage(t, "the source still takes writes. Set spec.readOnly on that cluster")
			from.AwaitHealthy(t)
			from.Edit(t, "readOnly: true")
			killLeader(t, from)
			to.AwaitHealthy(t)
			load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
			harness.Must(t, load.CheckRows(to.Writer(t)))
			to.Writer(t).Await(t, "SELECT COUNT(*) > 0 FROM ticks WHERE server = @@server_uuid", "1")

			// A commit that is reverted does not open the old source.
			from.Edit(t, "readOnly: null")
			from.AwaitStalled(t, "it has ceded its writes to "+namespace.Name+"/"+string(to.Names))
			from.Edit(t, "replicateFrom: "+sources[to])
			from.AwaitReplicating(t)
		})
	}

	s3 := namespace.StartS3(t)
	namespace.Step(t, "the standby rolls out, takes a backup, and follows a new password", func(t *testing.T) {
		west.Edit(t, "{podPolicy: {labels: {edited: 'yes'}}, backup: {archiveBinlogs: true, storage: "+namespace.UseS3(t, s3, s3.Place)+"}}")
		namespace.SetSourcePassword(t, "second")
		west.AwaitReplicating(t)
		west.Plugin().Expect(t, "backup west --name first", "first succeeded")
		west.AwaitRestorable(t, time.Now())
		awaitHolds(t, west.Root(t, west.Leader(t)), east.Root(t, east.Leader(t)))
		west.Plugin().Expect(t, "check west", "has the same rows as its source")
	})

	namespace.Step(t, "no row was lost, and no member was cloned", func(t *testing.T) {
		east.Writer(t).Run(t, "DROP EVENT tick")
		east.CheckData(t, load)
		harness.AwaitSameTables(t, east.Root(t, east.Leader(t)), west.Root(t, west.Leader(t)))
		west.CheckData(t, load)
		harness.Must(t, early.CheckRows(west.Reader(t)))
		for cluster, record := range records {
			requireNotRebuilt(t, cluster, record)
		}
	})

	namespace.Step(t, "a cluster that was forced open has diverged, and keeps its data", func(t *testing.T) {
		west.Plugin().Expect(t, "promote west --force --yes", "west takes writes")
		west.Writer(t).Run(t, "CREATE TABLE precious AS SELECT 42 AS answer")
		west.Edit(t, "replicateFrom: "+sources[east])
		west.AwaitStalled(t, "this cluster holds transactions that its source lacks")
		harness.Must(t, west.Reader(t).Expect("SELECT answer FROM precious", "42"))
	})
}

func TestStandbyOfAnArchive(t *testing.T) {
	home, away := harness.NewNamespace(t), harness.NewNamespace(t)
	s3 := home.StartS3(t)
	source := home.NewCluster(t, "shop", "backup: {archiveBinlogs: true, storage: "+home.UseS3(t, s3, s3.Place)+"}")
	source.AwaitHealthy(t)
	load := harness.StartLightLoad(t, source.Writer(t))
	source.Plugin().Run(t, "backup")
	storage := away.UseS3(t, s3, s3.Place)
	standby := away.NewCluster(t, "shop", fmt.Sprintf("{replicateFrom: {archive: {storage: %s, path: %s/shop}}, backup: {archiveBinlogs: true, storage: %[1]s}}", storage, home.Name))
	standby.AwaitReplicating(t)

	away.Step(t, "it follows through a failover on each side, and an outage of the storage", func(t *testing.T) {
		killLeader(t, source)
		killLeader(t, standby)
		heal := s3.Fail()
		standby.AwaitReason(t, v1alpha1.ConditionReplicating, protocol.ReasonSourceUnreachable)
		heal()
		source.Writer(t).Run(t, "CREATE TABLE late AS SELECT 42 AS answer")
		harness.Await(t, harness.StartTime, "the new table", func() error { return standby.Reader(t).Expect("SELECT answer FROM late", "42") })
		standby.AwaitReplicating(t)
	})

	var archived time.Time
	away.Step(t, "with the source and its namespace gone, only force opens it", func(t *testing.T) {
		source.AwaitRestorable(t, time.Now())
		archived = source.Object(t).Status.Backup.RestorableUntil.Time
		crashAll(t, source)
		harness.Must(t, home.API.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: home.Name}}))
		home.AwaitNoPods(t)
		load.Stop()
		standby.Plugin().ExpectFailure(t, "promote", "an archive cannot show that its cluster has stopped")
		standby.Edit(t, "replicateFrom: null")
		standby.AwaitMessage(t, "Make sure of that, and ask for force-promote")
		standby.Plugin().Expect(t, "promote --force --yes", "shop takes writes", "may be lost")
		standby.AwaitHealthy(t)
	})

	away.Step(t, "it holds every row that was archived, and has backups of its own", func(t *testing.T) {
		harness.Must(t, load.CheckRowsBefore(standby.Writer(t), archived))
		restored := away.NewCluster(t, "restored", fmt.Sprintf("{replicas: 1, restoreFrom: {storage: %s, path: %s/shop}}", storage, home.Name))
		restored.AwaitHealthy(t)
		if got, want := harness.Checksums(t, standby.Root(t, standby.Leader(t))), harness.Checksums(t, restored.Root(t, restored.Leader(t))); got != want {
			t.Errorf("its checksums are\n%s\nand those of a restore of the whole archive are\n%s", got, want)
		}
		standby.CheckData(t, harness.StartLightLoad(t, standby.Writer(t)))
		standby.Plugin().Run(t, "backup", "shop")
		standby.AwaitReason(t, v1alpha1.ConditionBinlogsArchived, "Current")
		if _, kept := away.Secret(t, standby.Names.SystemSecret())[protocol.SourceKey]; kept {
			t.Error("the source's credentials are still in the system Secret")
		}
	})
}
