package mysqld_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"risso.dev/mysql-operator/internal/testkit"
)

func checkUpgradePrecheck(t *testing.T, m *member, release string) {
	var want []string
	if strings.HasPrefix(release, "8.0.") {
		run(t, root(m), "CREATE USER a_role IDENTIFIED WITH mysql_native_password ACCOUNT LOCK")
		for i := 6; i > 0; i-- {
			run(t, root(m), fmt.Sprintf("CREATE USER old%d@'10.%%' IDENTIFIED WITH mysql_native_password BY 'Old-password-1'", i))
		}
		want = []string{"old1@10.%", "old2@10.%", "old3@10.%", "old4@10.%", "old5@10.%"}
	}
	if diff := cmp.Diff(want, testkit.Must(m.Status.UpgradePrecheck(bounded(t)))(t).NativePassword); diff != "" {
		t.Errorf("the upgrade precheck (-want +got):\n%s", diff)
	}
}
