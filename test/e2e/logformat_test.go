//go:build sandbox

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

// checkOneLogFormat needs HAProxy, the gateway, and the slow log with a long_query_time below its sleep.
func checkOneLogFormat(t *testing.T, cluster *harness.Cluster) {
	statement := "DO SLEEP(0.6),\n'\"" + strings.Repeat("long ", 5000) + "'"
	cluster.Writer(t).Run(t, statement)
	harness.Await(t, harness.ReactionTime, "the slow log", func() error {
		if !strings.Contains(cluster.Stdout(t, cluster.Leader(t)), "long ';") {
			return errors.New("it lacks the statement")
		}
		return nil
	})
	records := cluster.LogRecords(t)
	for _, container := range []string{"operator", "guide", "gateway"} {
		if len(records[container]) == 0 {
			t.Errorf("%s has no record", container)
		}
	}
	for source, matches := range map[string]func(harness.LogRecord) bool{
		"the agent": func(r harness.LogRecord) bool { return r.Logger == "" && strings.Contains(r.Msg, "leads in term") },
		"the error log": func(r harness.LogRecord) bool {
			return r.Code == "MY-010931" && strings.Contains(r.Msg, "ready for connections")
		},
		"the slow log": func(r harness.LogRecord) bool { return r.QuerySeconds > 0.5 && strings.HasSuffix(r.Msg, statement+";") },
	} {
		if !slices.ContainsFunc(records["mysql"], matches) {
			t.Errorf("no member has the record from %s", source)
		}
	}
}
