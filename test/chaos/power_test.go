//go:build sandbox

package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

// checkPowerLoss shows that the fault is real, since one that dropped nothing would pass every other check.
func checkPowerLoss(t *testing.T, cluster *harness.Cluster, disks *harness.Disks) {
	member := cluster.Followers(t)[0]
	node := cluster.Pod(t, member).Spec.NodeName
	look := func() (volume, bootID string) {
		root := fmt.Sprintf("/proc/%d/root", cluster.Mysqld(t, member).PID)
		content, err := os.ReadFile(root + "/proc/sys/kernel/random/boot_id")
		harness.Must(t, err)
		return root + "/var/lib/mysql", string(content)
	}
	const text = "written before the power failed"
	volume, firstBoot := look()
	harness.Must(t, os.WriteFile(filepath.Join(volume, "unsynced"), []byte(text), 0o644))
	synced, err := os.OpenFile(filepath.Join(volume, "synced"), os.O_CREATE|os.O_WRONLY|os.O_SYNC, 0o644)
	harness.Must(t, err)
	_, err = synced.WriteString(text)
	harness.Must(t, err)
	harness.Must(t, synced.Close())

	harness.Must(t, disks.LosePower(node))
	harness.Must(t, cluster.Do("node", strings.TrimPrefix(node, "node"), "start"))
	volume, secondBoot := look()
	if secondBoot == firstBoot {
		t.Errorf("the boot id is still %s", firstBoot)
	}
	for name, survives := range map[string]bool{"synced": true, "unsynced": false} {
		content, err := os.ReadFile(filepath.Join(volume, name))
		if (string(content) == text) != survives {
			t.Errorf("the %s file holds %q (%v)", name, content, err)
		}
		harness.Must(t, os.RemoveAll(filepath.Join(volume, name)))
	}
	awaitHealing(t, cluster)
}
