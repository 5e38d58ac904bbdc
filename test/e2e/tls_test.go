//go:build sandbox

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const ownCertificateHost = "db.example.test"

func checkIssuedTLS(t *testing.T, cluster *harness.Cluster) {
	authority := cluster.Secret(t, cluster.Names.TLSSecret())[protocol.AuthorityKey]
	host := string(cluster.Secret(t, cluster.Names.AppSecret())["host"])
	verifying(t, cluster.Writer(t), authority, host).Run(t, "SELECT 1")
	checkReplicationUsesTLS(t, cluster)

	plain := cluster.Writer(t)
	plain.TLS = nil
	plain.Run(t, "SELECT 1")
}

func checkRequiredOwnTLS(t *testing.T, cluster *harness.Cluster, authority []byte) {
	for _, member := range cluster.Members(t) {
		verifying(t, cluster.Root(t, member), authority, ownCertificateHost).Run(t, "SELECT 1")
	}
	checkReplicationUsesTLS(t, cluster)

	const insecureTransport = 3159
	plain := cluster.Writer(t)
	plain.TLS = nil
	harness.Must(t, refused(plain, "SELECT 1", insecureTransport))
}

func checkReplicationUsesTLS(t *testing.T, cluster *harness.Cluster) {
	want := strings.TrimSpace(strings.Repeat("SSL/TLS\n", len(cluster.Followers(t))))
	cluster.Root(t, cluster.Leader(t)).Await(t,
		"SELECT connection_type FROM performance_schema.threads WHERE processlist_command LIKE 'Binlog Dump%'", want)
}

func verifying(t *testing.T, login harness.Login, authority []byte, host string) harness.Login {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(authority) {
		t.Fatalf("%q holds no certificate", authority)
	}
	login.TLS = &tls.Config{RootCAs: roots, ServerName: host}
	return login
}

// createOwnCertificate stores a certificate that is for servers only and names no member, and returns its authority.
func createOwnCertificate(t *testing.T, namespace *harness.Namespace, secretName string) []byte {
	chain, key, err := cert.GenerateSelfSignedCertKey(ownCertificateHost, nil, nil)
	harness.Must(t, err)
	leaf, authority := pem.Decode(chain)
	namespace.Create(t, secretName, &corev1.Secret{
		Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{"tls.crt": pem.EncodeToMemory(leaf), "tls.key": key, "ca.crt": authority},
	})
	return authority
}
