//go:build sandbox

package e2e

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// checkPasswordRotation changes every password while a follower is away. The load's sessions stay open throughout.
func checkPasswordRotation(t *testing.T, cluster *harness.Cluster) {
	load, before := harness.StartLightLoad(t, cluster.Writer(t)), serverProcesses(t, cluster)
	leader, away := cluster.Leader(t), cluster.Followers(t)[0]
	mysqld := cluster.Mysqld(t, away)
	thaws := []func(){harness.Process{PID: mysqld.Status("PPid")}.Freeze(t), mysqld.Freeze(t)}

	clone := cluster.Root(t, leader)
	clone.User, clone.Password = "risso_clone", string(cluster.Secret(t, cluster.Names.SystemSecret())[protocol.ClonePasswordKey])
	for _, account := range []struct {
		old         harness.Login
		secret, key string
	}{
		{cluster.Writer(t), cluster.Names.AppSecret(), protocol.AppPasswordKey},
		{cluster.Root(t, leader), cluster.Names.SystemSecret(), protocol.RootPasswordKey},
		{clone, cluster.Names.SystemSecret(), protocol.ClonePasswordKey},
		{loginOf(t, cluster, "awkward"), "mine", "user"},
	} {
		rotated := account.old
		rotated.Password = `"#\'` + account.key + passwordCore
		cluster.Apply(t, fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {%s: %q}}", account.secret, account.key, rotated.Password+"\n"))
		rotated.Await(t, "SELECT 1", "1")
		harness.Must(t, refused(account.old, "SELECT 1", errLoginDenied))
	}
	for _, thaw := range thaws {
		thaw()
	}

	old := cluster.Root(t, leader)
	cluster.Delete(t, cluster.Names.SystemSecret(), &corev1.Secret{})
	harness.Await(t, harness.ReactionTime, "root's password to be made again", func() error { return refused(old, "SELECT 1", errLoginDenied) })
	root := cluster.Root(t, leader)
	root.Run(t, "ALTER USER root IDENTIFIED BY 'by hand'")
	root.Await(t, "SELECT 1", "1")

	cluster.AwaitHealthy(t)
	loginOf(t, cluster, "awkward").Run(t, "SELECT 1")
	checkExporters(t, cluster)
	checkUninterrupted(t, cluster, load)
	cluster.CheckData(t, load)
	if !maps.Equal(before, serverProcesses(t, cluster)) {
		t.Error("a server has restarted")
	}
}

// servedSerial verifies a member's certificate against these authorities.
func servedSerial(t *testing.T, cluster *harness.Cluster, member string, authorities []byte) (serial string, err error) {
	login := verifying(t, cluster.Root(t, member), authorities, cluster.Names.LeaderService())
	login.TLS.VerifyConnection = func(state tls.ConnectionState) error {
		serial = state.PeerCertificates[0].SerialNumber.String()
		return nil
	}
	err = login.Expect("SELECT 1", "1")
	return serial, err
}

func checkCertificateRenewal(t *testing.T, cluster *harness.Cluster) {
	load, before, term := harness.StartLightLoad(t, cluster.Writer(t)), serverProcesses(t, cluster), currentRecord(t, cluster).Term
	name := cluster.Names.TLSSecret()
	authorities := func() []byte { return cluster.Secret(t, name)[protocol.AuthorityKey] }
	// A certificate that is of no use is replaced as one that is due.
	renew := func(trusted []byte) {
		old, err := servedSerial(t, cluster, cluster.Leader(t), authorities())
		harness.Must(t, err)
		cluster.Kubectl(t, "patch", "secret", name, "--namespace", cluster.Name, "--patch", `{"stringData": {"tls.crt": "due"}}`)
		for _, member := range cluster.Members(t) {
			harness.Await(t, harness.ReactionTime, member+" to serve a new certificate", func() error {
				serial, err := servedSerial(t, cluster, member, trusted)
				if err == nil && serial == old {
					return errors.New("it serves the old one")
				}
				return err
			})
		}
	}
	first := authorities()
	renew(first)

	cluster.Delete(t, "shop-mysql-ca", &corev1.Secret{})
	harness.Await(t, harness.ReactionTime, "both CAs to be trusted", func() error {
		if count := strings.Count(string(authorities()), "BEGIN CERTIFICATE"); count != 2 || !bytes.Contains(authorities(), first) {
			return errors.Errorf("ca.crt has %d", count)
		}
		return nil
	})
	_, err := servedSerial(t, cluster, cluster.Leader(t), first)
	harness.Must(t, errors.Wrap(err, "a client that knows only the old CA"))
	renew(cluster.Secret(t, "shop-mysql-ca")[corev1.TLSCertKey])

	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	checkUninterrupted(t, cluster, load)
	cluster.CheckData(t, load)
	if !maps.Equal(before, serverProcesses(t, cluster)) || currentRecord(t, cluster).Term != term {
		t.Error("a server has restarted, or the leader has changed")
	}
}
