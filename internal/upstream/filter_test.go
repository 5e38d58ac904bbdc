package upstream_test

import (
	"testing"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/upstream"
)

func TestAStatementIsDroppedOnlyIfItChangesNothingThatIsCopied(t *testing.T) {
	filter := upstream.Filter{Databases: []string{"shop"}, Managed: func() []string { return []string{"app"} }}
	for _, test := range []struct {
		in, text string
		changes  []string
		want     binlog.Verdict
	}{
		{"other", "ALTER TABLE shop.t ADD c INT", []string{"shop"}, binlog.Keep},
		{"shop", "ALTER TABLE other.t ADD c INT", []string{"other"}, binlog.Drop},
		{"other", "RENAME TABLE t TO shop.t", []string{"other", "shop"}, binlog.Keep},
		{"other", "TRUNCATE TABLE t", nil, binlog.Drop},
		{"other", "TRUNCATE `shop` /* x */ . t", nil, binlog.Keep},
		{"other", `TRUNCATE TABLE "shop".t`, nil, binlog.Keep},
		{"shop", "truncate mysql.rds_history", nil, binlog.Drop},
		{"other", "DROP EVENT IF EXISTS shop.e", nil, binlog.Keep},
		{"other", "SOMETHING NEW", nil, binlog.Keep},
		{"other", "DROP DATABASE other", nil, binlog.Drop},
		{"", "ALTER /* x */ USER 'root'@'%' ACCOUNT LOCK", nil, binlog.Drop},
		{"", "GRANT SELECT ON `shop`.* TO 'app'@'%'", nil, binlog.Drop},
		{"", "DROP USER risso_clone", nil, binlog.Drop},
		{"", "GRANT SELECT ON `app`.* TO 'reports'@'app'", nil, binlog.Dispensable},
	} {
		if got := filter.Statement(binlog.Statement{Text: []byte(test.text), Database: test.in, Changes: test.changes}); got != test.want {
			t.Errorf("%s in %q gives %d, want %d", test.text, test.in, got, test.want)
		}
	}
}
