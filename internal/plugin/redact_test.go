package plugin

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
)

func TestNothingSecretStaysInAnObject(t *testing.T) {
	var object map[string]any
	if err := yaml.Unmarshal([]byte(`
metadata:
  annotations: {mysql.risso.dev/applied-template: hush, mysql.risso.dev/report: "kept1; Duplicate entry 'hush' for key", theirs: hush}
data: {statefulset.json: hush, my.cnf: "[mysqld]\nkept2 = 1\nauthentication_ldap_bind_root_pwd = hush\n"}
spec:
  mysqlConf: {vault_token: hush, kept3: 1}
  endpoint: https://user:hush@kept4/?token=hush
  containers:
    - {name: kept5, args: [hush], env: [{name: kept6, value: hush}], livenessProbe: {exec: {command: [hush]}}}
status:
  lastState: {terminated: {reason: kept7, message: hush}}
  message: "kept8 is not a'b\"c known"
`), &object); err != nil {
		t.Fatal(err)
	}
	var known secrets
	known.learn(map[string][]byte{"password": []byte(`a'b"c known` + "\n"), "username": []byte("kept8")})
	text, err := yaml.Marshal(known.redactObject(object))
	if err != nil || strings.Contains(string(text), "hush") || strings.Contains(string(text), "known") || strings.Count(string(text), "kept") != 8 {
		t.Errorf("got %v and\n%s", err, text)
	}
}

func TestLogsLoseStatementsAndOtherTenants(t *testing.T) {
	cluster := &v1alpha1.MysqlCluster{}
	cluster.Namespace = "shop"
	for container, log := range map[string]string{
		"mysql":    "time=now level=INFO msg=kept\n# Query_time: 1\nINSERT hush;\n2026-01-01T00:00:00Z 7 [ERROR] [MY-010584] kept. Query: 'hush'\n",
		"operator": `{"msg":"kept"}` + "\n" + `{"namespace":"bank","msg":"hush"}` + "\n" + `{"namespace":"shop","msg":"kept"}` + "\n",
	} {
		if got := new(secrets).strike(logFilter(cluster, container)(log)); strings.Contains(got, "hush") || strings.Count(got, "kept") != 2 {
			t.Errorf("%s: %s", container, got)
		}
	}
	if logFilter(cluster, "injected-by-a-mesh") != nil {
		t.Error("an unknown container's log is collected")
	}
}
