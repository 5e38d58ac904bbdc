//go:build sandbox

package e2e

import (
	"fmt"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

const (
	errDatabaseDenied = 1044
	errLoginDenied    = 1045
	errTableDenied    = 1142
)

// declare applies an object, and waits until MySQL has it.
func declare(t *testing.T, cluster *harness.Cluster, kind, name, spec string) {
	t.Helper()
	cluster.Apply(t, fmt.Sprintf("---\n{apiVersion: mysql.risso.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {clusterName: %s, %s}}", kind, name, cluster.Names, spec))
	cluster.Kubectl(t, "wait", kind+"/"+name, "--namespace", cluster.Name, "--for=condition=Ready", "--timeout", harness.StartTime.String())
}

// loginOf uses the user's binding Secret.
func loginOf(t *testing.T, cluster *harness.Cluster, user string) harness.Login {
	login, binding := cluster.Writer(t), cluster.Secret(t, user+"-mysql-user")
	login.User, login.Password, login.Database = string(binding["username"]), string(binding["password"]), string(binding["database"])
	return login
}

func refused(login harness.Login, statement string, number uint16) error {
	if _, err := login.Query(statement); !errors.Is(err, &mysql.MySQLError{Number: number}) {
		return errors.Errorf("%s gave %v, want error %d", statement, err, number)
	}
	return nil
}

func declareAwkwardUser(t *testing.T, cluster *harness.Cluster, privileges string) {
	t.Helper()
	declare(t, cluster, "MysqlUser", "awkward", fmt.Sprintf(
		"user: %q, passwordSecretRef: {name: mine, key: user}, permissions: [{database: %q, privileges: [%s]}]", awkwardUser, awkwardDatabase, privileges))
}

func checkUsersAndDatabases(t *testing.T, cluster *harness.Cluster) {
	cluster.Create(t, "mine", &corev1.Secret{StringData: map[string]string{"user": awkwardPassword + "\n"}})
	declare(t, cluster, "MysqlDatabase", "awkward", fmt.Sprintf("database: %q", awkwardDatabase))
	declare(t, cluster, "MysqlDatabase", "alike", "database: 'select `other 数据', deletionPolicy: Delete")
	declareAwkwardUser(t, cluster, "create, Select, INSERT")

	user := loginOf(t, cluster, "awkward")
	if user.Password != awkwardPassword {
		t.Errorf("the binding Secret has the password %q", user.Password)
	}
	user.Run(t, "CREATE TABLE kept (id INT PRIMARY KEY)")
	user.Run(t, "INSERT INTO kept VALUES (1)")
	user.Database = "select `other 数据"
	harness.Must(t, refused(user, "SELECT 1", errDatabaseDenied))

	// Each new object has the leader go through all of them again.
	root := cluster.Root(t, cluster.Leader(t))
	before := root.Run(t, "SELECT @@gtid_executed")
	declare(t, cluster, "MysqlDatabase", "app", "deletionPolicy: Delete")
	cluster.Delete(t, "app", &v1alpha1.MysqlDatabase{})
	cluster.AwaitGone(t, "app", &v1alpha1.MysqlDatabase{})
	harness.Must(t, errors.Wrap(root.Expect("SELECT @@gtid_executed", before), "a later pass wrote, or dropped the cluster's own database"))
}

func checkUsersAfterFailover(t *testing.T, cluster *harness.Cluster) {
	declareAwkwardUser(t, cluster, "select")
	user := loginOf(t, cluster, "awkward")
	harness.Must(t, user.Expect("SELECT id FROM kept", "1"))
	harness.Must(t, refused(user, "INSERT INTO kept VALUES (2)", errTableDenied))

	declare(t, cluster, "MysqlUser", "brief", "")
	loginOf(t, cluster, "brief").Run(t, "SELECT 1")
	cluster.Kubectl(t, "delete", "--namespace", cluster.Name, "--timeout", harness.StartTime.String(), "mysqluser/brief", "mysqldatabase/alike", "mysqldatabase/awkward")
	root := cluster.Root(t, cluster.Leader(t))
	// Not by a login, which MySQL 8.4 refuses with one of two errors at random if the user is unknown.
	harness.Must(t, root.Expect("SELECT user FROM mysql.user WHERE user = 'brief'", ""))
	harness.Must(t, root.Expect("SHOW DATABASES LIKE 'select%'", awkwardDatabase))
	cluster.AwaitGone(t, "brief-mysql-user", &corev1.Secret{})
	cluster.CheckSameTables(t)
}
