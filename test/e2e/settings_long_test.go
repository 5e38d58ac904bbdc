//go:build sandbox && long

package e2e

import (
	"maps"
	"testing"
	"time"

	"github.com/pkg/errors"
	"k8s.io/apimachinery/pkg/types"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestSettings changes a static key of my.cnf under writes, which must replace each pod exactly once.
func TestSettings(t *testing.T) {
	runUnderLoad(t, newFailoverCluster(t), []scenario{
		{"a static key", checkStaticSetting},
	})
}

func checkStaticSetting(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	before, old := currentRecord(t, cluster), memberUIDs(t, cluster)
	cluster.Edit(t, "mysqlOpts: {mysqlConf: {max_digest_length: 2048, max_connections: 200}}")

	// Each member's first new pod must be its last.
	replacements := map[string]types.UID{}
	harness.Await(t, 2*harness.StartTime, "every pod to be replaced", func() error {
		for member, uid := range memberUIDs(t, cluster) {
			if uid != old[member] && replacements[member] == "" {
				replacements[member] = uid
			}
		}
		if len(replacements) < len(old) {
			return errors.Errorf("the new ones are %v", replacements)
		}
		return nil
	})
	requireNotRebuilt(t, cluster, before)
	cluster.AwaitHealthy(t)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	for member := range old {
		harness.Must(t, cluster.Root(t, member).Expect("SELECT @@max_digest_length, @@max_connections", "2048 200"))
	}
	if now := memberUIDs(t, cluster); !maps.Equal(now, replacements) {
		t.Errorf("the pods %v were replaced again, by %v", replacements, now)
	}
}
