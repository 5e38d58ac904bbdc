package plugin

import (
	"strings"
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/compare"
)

func TestCheckPassesOnlyWhatWasCompared(t *testing.T) {
	cluster := &v1alpha1.MysqlCluster{}
	cluster.Name, cluster.Namespace, cluster.Status.Leader = "shop", "prod", "m-0"
	orders := compare.Name{Database: "d", Table: "orders"}
	with := func(pod string, verdict compare.Outcome) followerOutcome {
		return followerOutcome{pod: pod, results: []compare.Result{{Name: orders, Outcome: verdict, Reason: "why"}}}
	}
	for _, c := range []struct {
		second        followerOutcome
		text, failure string
	}{
		{with("m-2", compare.Equal), "1 table compared: m-1 and m-2 have the same rows", ""},
		{with("m-2", compare.Different), "one at a time:\n  kubectl mysql rebuild shop m-2 -n prod\nIf", "differ in `d`.`orders`"},
		{with("m-2", compare.NotCompared), "Not compared:\n  `d`.`orders`  on m-2  why", "not everything"},
		{followerOutcome{pod: "m-2", err: errors.New("refused")}, "every table  on m-2  refused", "not everything"},
	} {
		result := summarize(cluster, []followerOutcome{with("m-1", compare.Equal), c.second})
		var text strings.Builder
		result.writeText(&text)
		if !strings.Contains(text.String(), c.text) {
			t.Errorf("%q is not in:\n%s", c.text, &text)
		}
		if err := result.err(); (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("it ends with %v, want %q", err, c.failure)
		}
	}
	equal := []followerOutcome{with("m-1", compare.Equal)}
	for table, exists := range map[string]bool{"d.orders": true, "d.ordres": false} {
		c := &checker{tables: []string{table}, timeout: 1}
		if err := c.readFlags(); err != nil {
			t.Fatal(err)
		}
		if err := c.requireWanted(equal); (err == nil) != exists {
			t.Errorf("--table %s gave %v", table, err)
		}
	}
}
