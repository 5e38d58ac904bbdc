package harness

import (
	"fmt"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/outside"
)

// SourceSecret names the Secret with the password that a standby reads its source with, under the key "password".
const SourceSecret = "source"

// StartOutside runs a server that Risso does not manage, where the pods can reach it. It returns that, and a spec's
// replicateFrom for it.
func (n *Namespace) StartOutside(t *testing.T, release string, flags ...string) (*outside.Server, string) {
	t.Helper()
	server := outside.Start(t, release, controlPlaneAddress, flags...)
	n.SetSourcePassword(t, outside.Password+"\n")
	return server, replicateFrom(server.Host, server.Port, outside.User)
}

// OutsideRoot logs in to such a server.
func OutsideRoot(server *outside.Server, database string) Login {
	return Login{Address: server.Address(), User: "root", Database: database}
}

func replicateFrom(host string, port int, user string) string {
	return fmt.Sprintf("{server: {host: %s, port: %d, user: %s, passwordSecretRef: {name: %s, key: password}}}", host, port, user, SourceSecret)
}

// SetSourcePassword creates or changes SourceSecret.
func (n *Namespace) SetSourcePassword(t *testing.T, password string) {
	t.Helper()
	n.Apply(t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: %q}}", SourceSecret, password))
}

// AsSource declares the account that the manual asks for, and returns a spec's replicateFrom for this cluster.
func (c *Cluster) AsSource(t *testing.T) string {
	t.Helper()
	if c.Get(SourceSecret, &corev1.Secret{}) != nil {
		c.SetSourcePassword(t, "first")
	}
	c.Apply(t, fmt.Sprintf(`{apiVersion: mysql.risso.dev/v1alpha1, kind: MysqlUser, metadata: {name: %[1]s-standby}, spec: {clusterName: %[1]s, user: standby,
		passwordSecretRef: {name: %[2]s, key: password}, permissions: [{database: '*', privileges: [REPLICATION SLAVE, REPLICATION CLIENT, BACKUP_ADMIN,
		SELECT, SHOW VIEW, TRIGGER, EVENT, LOCK TABLES]}]}}`, c.Names, SourceSecret))
	return replicateFrom(c.Names.LeaderService()+"."+c.Name, protocol.MysqlPort, "standby")
}

// AwaitReplicating waits until a standby, which may have yet to be seeded, is healthy and follows its source.
func (c *Cluster) AwaitReplicating(t *testing.T) {
	t.Helper()
	Await(t, CopyTime, string(c.Names)+" to follow its source", func() error { return checkCondition(c.Object(t), v1alpha1.ConditionReplicating, "") })
	c.AwaitHealthy(t)
}

// AwaitSameTables waits until a copy has the tables that its source has, which must have stopped changing.
func AwaitSameTables(t *testing.T, source, replica Login) {
	t.Helper()
	Await(t, StartTime, replica.Address+" to hold what "+source.Address+" holds", func() error {
		if err := replica.Expect(fmt.Sprintf("SELECT GTID_SUBSET('%s', @@gtid_executed)", source.Run(t, "SELECT @@GLOBAL.gtid_executed")), "1"); err != nil {
			return err
		}
		if want, got := Checksums(t, source), Checksums(t, replica); got != want {
			return errors.Errorf("its checksums are\n%s\nand the source's are\n%s", got, want)
		}
		return nil
	})
}

// ReadReplicas logs in as the application, through a pool's Service.
func (c *Cluster) ReadReplicas(t *testing.T, pool string) Login {
	t.Helper()
	return c.application(t, names.Cluster{Names: c.Names}.Pool(pool), protocol.MysqlPort)
}
