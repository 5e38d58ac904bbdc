package storage

import (
	"crypto/x509"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Credentials is the content of a storage's Secret.
type Credentials struct {
	AccessKeyID, SecretAccessKey, SessionToken string
	// Authorities holds CA certificates in PEM, which are trusted in addition to the system's.
	Authorities string
}

// CredentialsFrom looks up each key of the Secret under the name that protocol.StorageKey gives it.
func CredentialsFrom(lookup func(name string) string) Credentials {
	read := func(key string) string { return protocol.TrimLine(lookup(protocol.StorageKey(key))) }
	return Credentials{
		AccessKeyID:     read(protocol.AccessKeyIDKey),
		SecretAccessKey: read(protocol.SecretAccessKeyKey),
		SessionToken:    read(protocol.SessionTokenKey),
		Authorities:     read(protocol.AuthorityKey),
	}
}

// String keeps the keys out of logs.
func (Credentials) String() string { return "(credentials)" }

// roots returns the CAs to trust. It returns nil, which means the system's CAs, if the Secret adds none.
func (c Credentials) roots() (*x509.CertPool, error) {
	if c.Authorities == "" {
		return nil, nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if !pool.AppendCertsFromPEM([]byte(c.Authorities)) {
		return nil, errors.Errorf("%s in the storage's Secret holds no certificate in PEM", protocol.AuthorityKey)
	}
	return pool, nil
}
