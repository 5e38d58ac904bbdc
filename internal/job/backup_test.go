package job

import (
	"math"
	"os"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/storage"
	"risso.dev/mysql-operator/internal/testkit"
)

func TestACopyThatHasDivergedIsNotStored(t *testing.T) {
	store := storage.NewDirectory(t.TempDir())
	leader, diverged := newSource(t, faultyRelease, store), newSource(t, faultyRelease, store)
	diverged.accounts.ClonePassword = leader.accounts.ClonePassword
	testkit.Check(t, diverged.in.client.Users.Provision(bounded(t), diverged.accounts))

	j := leader.backupJob(t, faultyRelease)
	j.authorities += string(testkit.Must(os.ReadFile(diverged.server.AuthorityFile()))(t))
	diverged.faultyDonor(t, "127.0.0.2", j.donorPort, math.MaxInt64)
	result := testkit.Must(j.run(bounded(t), backupTask("ns/old/history/backup", "127.0.0.2")))(t)
	if result.GTIDs != leader.executed(t).String() || !strings.Contains(result.Warning, "so the leader was cloned") {
		t.Fatalf("the backup is %+v, and the leader holds %s", result, leader.executed(t))
	}

	j = leader.backupJob(t, faultyRelease) // It has run no server yet, as at the start of a backup.
	before := j.readLeaderState(bounded(t), "localhost")
	leader.write(t)()
	if j.leaderLacks(bounded(t), "localhost", before, leader.executed(t)) {
		t.Fatal("a copy with the leader's own later writes is refused")
	}
	leader.cover(t)
	if !j.leaderLacks(bounded(t), "localhost", before, leader.executed(t)) {
		t.Fatal("a copy with an errant transaction that was covered only afterwards is taken")
	}
}
