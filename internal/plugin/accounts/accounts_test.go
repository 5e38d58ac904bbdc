package accounts_test

import (
	"fmt"
	"strings"
	"testing"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/plugin/accounts"
	"risso.dev/mysql-operator/internal/upstream"
)

func account(host string, grants ...string) upstream.Account {
	for i, grant := range grants {
		grants[i] = strings.ReplaceAll(strings.Replace(grant, "→", "TO 'Shop_rw'@'"+host+"'", 1), "'", "`")
	}
	return upstream.Account{User: "Shop_rw", Host: host, Plugin: "mysql_native_password", HexHash: "2A" + strings.Repeat("41", 40), Grants: grants}
}

func TestNoGrantIsWidened(t *testing.T) {
	for name, test := range map[string]struct {
		accounts     []upstream.Account
		want, remark string
	}{
		"tables are grouped": {
			[]upstream.Account{account("%", "GRANT USAGE ON *.* →", "GRANT SELECT, INSERT ON 'a'.'x' →", "GRANT SELECT, INSERT ON 'a'.'y' →", `GRANT ALL PRIVILEGES ON 'b\_1'.* →`)},
			"[%] [{a [x y] [SELECT INSERT]} {b_1 [] [ALL PRIVILEGES]}] [] false", "",
		},
		"a pattern":        {[]upstream.Account{account("%", `GRANT SELECT ON 'b\_%'.* →`)}, "[%] [{b_1 [] [SELECT]}] [] false", "exist now"},
		"columns":          {[]upstream.Account{account("%", "GRANT SELECT ('id', 'n'), DELETE ON 'a'.'x' →")}, "[%] [{a [x] [DELETE]}] [] false", "only whole tables"},
		"a routine":        {[]upstream.Account{account("%", "GRANT EXECUTE ON PROCEDURE 'a'.'p' →")}, "[%] [] [] false", "lacks this grant"},
		"a partial revoke": {[]upstream.Account{account("%", "GRANT SELECT, PROCESS ON *.* →", "REVOKE SELECT ON 'mysql'.* FROM x")}, "[%] [{* [] [PROCESS]}] [] false", "cannot except"},
		"roles":            {[]upstream.Account{account("%", "GRANT 'r1'@'%','r2'@'%' →")}, "[%] [] [r1 r2] false", ""},
		"the grant option": {[]upstream.Account{account("%", "GRANT USAGE ON *.* →", "GRANT SELECT ON 'a'.* → WITH GRANT OPTION")}, "[%] [{a [] [SELECT]}] [] true", ""},
		"for only a part":  {[]upstream.Account{account("%", "GRANT PROCESS ON *.* →", "GRANT SELECT ON 'a'.* → WITH GRANT OPTION")}, "[%] [{* [] [PROCESS]} {a [] [SELECT]}] [] false", "GRANT OPTION"},
		"two hosts alike":  {[]upstream.Account{account("10.%", "GRANT SELECT ON 'a'.* →"), account("%", "GRANT SELECT ON 'a'.* →")}, "[% 10.%] [{a [] [SELECT]}] [] false", ""},
		"two that differ":  {[]upstream.Account{account("localhost", "GRANT DROP ON 'a'.* →"), account("%", "GRANT SELECT ON 'a'.* →")}, "[%] [{a [] [SELECT]}] [] false", "differs from Shop_rw@%"},
	} {
		t.Run(name, func(t *testing.T) {
			converter := accounts.Converter{Cluster: &v1alpha1.MysqlCluster{}, Databases: []string{"a", "b_1", "bx"}}
			converter.Cluster.Name = "db"
			users := converter.Convert(test.accounts)
			spec, remarks := users[0].User.Spec, strings.Join(converter.Remarks, "\n")
			if got := fmt.Sprint(spec.Hosts, spec.Permissions, spec.Roles, spec.WithGrantOption); got != test.want || len(users) != 1 {
				t.Errorf("got %s", got)
			}
			if !strings.Contains(remarks, test.remark) || test.remark == "" && remarks != "" {
				t.Errorf("the remarks are %q", remarks)
			}
			if !strings.HasPrefix(users[0].User.Name, "db-shop-rw-") || string(spec.PasswordHashSecretRef.Name) != users[0].Secret.Name {
				t.Errorf("the objects are named %s and %s", users[0].User.Name, users[0].Secret.Name)
			}
		})
	}
}
