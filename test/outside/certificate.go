package outside

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/testkit"
)

// writeCertificate gives a server the files that later releases make for themselves.
func (s *Server) writeCertificate(t *testing.T) {
	key := testkit.Must(rsa.GenerateKey(rand.Reader, 2048))(t)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "outside"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: testkit.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))(t)}
	for name, block := range map[string]*pem.Block{
		"ca.pem": certificate, "server-cert.pem": certificate, "server-key.pem": {Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)},
	} {
		testkit.Check(t, os.WriteFile(filepath.Join(s.directory, "data", name), pem.EncodeToMemory(block), 0o600))
	}
}
