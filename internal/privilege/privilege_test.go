package privilege

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, tc := range []struct {
		given           string
		level           Level
		want, wantError string
	}{
		{"update, Select,SELECT,show  view", Table, "SELECT,SHOW VIEW,UPDATE", ""},
		{"insert,all privileges", Database, "ALL", ""},
		{"usage", Database, "", ""},
		{"backup_admin,process", Server, "BACKUP_ADMIN,PROCESS", ""},
		{"execute", Table, "", "without tables"},
		{"all,process", Database, "", "whole server"},
		{"backup_admin", Database, "", "no privilege here"},
		{"grant option", Database, "", "withGrantOption"},
		{"proxy", Server, "", "no privilege here"},
		{"A_B ON C_D", Server, "", "no privilege here"},
	} {
		names, err := Parse(strings.Split(tc.given, ","), tc.level)
		if got := strings.Join(names, ","); got != tc.want || (err != nil) != (tc.wantError != "") || err != nil && !strings.Contains(err.Error(), tc.wantError) {
			t.Errorf("%s gave %q and %v, want %q and %q", tc.given, got, err, tc.want, tc.wantError)
		}
	}
}
