//go:build sandbox

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const sampleInterval = 100 * time.Millisecond

// throughout fails the test if check returns an error at any time in this period.
func throughout(t *testing.T, period time.Duration, check func() error) {
	t.Helper()
	for end := time.Now().Add(period); time.Now().Before(end); time.Sleep(sampleInterval) {
		harness.Must(t, check())
	}
}

// watchAcks fails the test if, before it ends, the record ever lets a write succeed with no follower's acknowledgement.
// Of three members, that is what giving up two at once leads to.
func watchAcks(t *testing.T, cluster *harness.Cluster) {
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ; t.Context().Err() == nil; time.Sleep(sampleInterval) {
			if record, err := cluster.Record(); err == nil && (record.Acks == 0 || len(record.Voters) < 2) {
				t.Errorf("writes wait for %d followers, and the voters are %q", record.Acks, record.VoterPods())
				return
			}
		}
	}()
}

// watchLeader returns a check that fails the test once the leader's mysqld has ended.
func watchLeader(t *testing.T, cluster *harness.Cluster) (requireAlive func()) {
	leader := cluster.Leader(t)
	mysqld := cluster.Mysqld(t, leader)
	return func() {
		t.Helper()
		if mysqld.Status("Pid") != mysqld.PID {
			t.Fatalf("the mysqld of the leader %s was killed", leader)
		}
	}
}

// awaitCaughtUp waits until each member plays its part with the leader's GTIDs, whatever the status says of their tables.
// It fails as soon as a voter of this record has left, which is how a rebuild begins.
func awaitCaughtUp(t *testing.T, cluster *harness.Cluster, before protocol.Record) {
	t.Helper()
	harness.Await(t, harness.StartTime, "the followers to catch up", func() error {
		record := currentRecord(t, cluster)
		for _, voter := range before.Voters {
			if !record.HasVoter(voter) {
				report, _ := cluster.Report(voter.Pod) // it only adds to the message
				t.Fatalf("%s lost its vote, to be rebuilt: %s", voter.Pod, report.Message)
			}
		}
		var sets []string
		for _, member := range record.VoterPods() {
			if err := cluster.CheckMember(member, record); err != nil {
				return err
			}
			executed, err := cluster.Root(t, member).Query("SELECT @@gtid_executed")
			if err != nil {
				return err
			}
			sets = append(sets, executed...)
		}
		sets = slices.Compact(sets)
		if len(sets) > 1 {
			return errors.Errorf("the members have executed %q", sets)
		}
		return nil
	})
}

// prepare runs these statements as the application, and waits until every member has them.
func prepare(t *testing.T, cluster *harness.Cluster, statements ...string) {
	t.Helper()
	holdSession(t, cluster.Writer(t), statements...).end()
	awaitCaughtUp(t, cluster, currentRecord(t, cluster))
}

func checkHolds(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return errors.Errorf("%q is not in %q", part, text)
		}
	}
	return nil
}

// messageOf returns what status.members says of a member.
func messageOf(t *testing.T, cluster *harness.Cluster, member string) string {
	t.Helper()
	for _, status := range cluster.Object(t).Status.Members {
		if status.Name == member {
			return status.Message
		}
	}
	return ""
}

func awaitMessageOf(t *testing.T, cluster *harness.Cluster, member string, parts ...string) {
	t.Helper()
	harness.Await(t, harness.ReactionTime, "the message of "+member, func() error { return checkHolds(messageOf(t, cluster, member), parts...) })
}

// awaitInStatus waits for these texts anywhere in the status.
func awaitInStatus(t *testing.T, cluster *harness.Cluster, parts ...string) {
	t.Helper()
	harness.Await(t, harness.ReactionTime, "the status", func() error {
		status, err := json.Marshal(cluster.Object(t).Status)
		harness.Must(t, err)
		return checkHolds(string(status), parts...)
	})
}
