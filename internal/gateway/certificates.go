package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/sleep"
)

const reloadInterval = time.Second

// certificates follows the gateway's Secret. A new certificate is for new connections, and closes none.
type certificates struct {
	dir     string
	current atomic.Pointer[loaded]
}

type loaded struct {
	bundle      pki.Bundle
	certificate tls.Certificate
	// members are the CAs of the members' certificates.
	members *x509.CertPool
}

func watchCertificates(ctx context.Context, dir string) (*certificates, error) {
	c := &certificates{dir: dir}
	if err := c.reload(); err != nil {
		return nil, err
	}
	go func() {
		for lastFailure := ""; sleep.For(ctx, reloadInterval) == nil; {
			if err := c.reload(); err != nil && err.Error() != lastFailure {
				lastFailure = err.Error()
				slog.Warn("keeping the certificate that was loaded before", "error", lastFailure)
			}
		}
	}()
	return c, nil
}

func (c *certificates) reload() (err error) {
	next := &loaded{members: x509.NewCertPool()}
	files := map[string]*[]byte{
		protocol.CertificateKey: &next.bundle.Certificate, protocol.PrivateKeyKey: &next.bundle.Key, protocol.AuthorityKey: &next.bundle.Authorities,
	}
	for name, content := range files {
		if *content, err = os.ReadFile(filepath.Join(c.dir, name)); err != nil {
			return errors.Wrap(err, "reading the gateway's Secret")
		}
	}
	if current := c.current.Load(); current != nil && reflect.DeepEqual(current.bundle, next.bundle) {
		return nil
	}
	if next.certificate, err = tls.X509KeyPair(next.bundle.Certificate, next.bundle.Key); err != nil {
		return errors.Wrap(err, "loading the gateway's certificate")
	}
	if !next.members.AppendCertsFromPEM(next.bundle.Authorities) {
		return errors.Errorf("the gateway's %s holds no certificate", protocol.AuthorityKey)
	}
	c.current.Store(next)
	slog.Info("loaded the certificate", "expires", next.certificate.Leaf.NotAfter.Format(time.RFC3339))
	return nil
}

func (c *certificates) forClients() *tls.Config {
	return &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &c.current.Load().certificate, nil },
		// A client seldom comes back to the same pod.
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}
}

// forServers checks a member's certificate as its followers do: by its CA, since no certificate names a pod's address.
func (c *certificates) forServers(maxVersion uint16) *tls.Config {
	return &tls.Config{MaxVersion: maxVersion, InsecureSkipVerify: true, VerifyConnection: c.verifyMember, DynamicRecordSizingDisabled: true}
}

func (c *certificates) verifyMember(connection tls.ConnectionState) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range connection.PeerCertificates[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := connection.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: c.current.Load().members, Intermediates: intermediates})
	return errors.Wrap(err, "checking the member's certificate")
}
