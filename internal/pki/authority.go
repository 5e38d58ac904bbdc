package pki

import (
	"crypto"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"

	"github.com/pkg/errors"
)

const authorityLifetime = 3650 * day

// Authority is a cluster's own CA.
type Authority struct {
	// Certificate and Key are PEM.
	Certificate, Key []byte

	certificate *x509.Certificate
	key         crypto.PrivateKey
}

// RenewAuthority returns the stored CA. It returns a new CA if the stored one is missing, damaged or due for renewal.
func RenewAuthority(certificate, key []byte, name string, now time.Time) (*Authority, error) {
	if stored, err := parseAuthority(certificate, key); err == nil && now.Before(stored.renewsAt()) {
		return stored, nil
	}
	made, err := sign(&x509.Certificate{
		// The subject must be unique, because OpenSSL looks up issuers by subject, and two CAs are trusted during a
		// rotation.
		Subject:        pkix.Name{CommonName: name + " CA", SerialNumber: rand.Text()},
		IsCA:           true,
		MaxPathLenZero: true,
		KeyUsage:       x509.KeyUsageCertSign,
	}, nil, now, authorityLifetime)
	if err != nil {
		return nil, err
	}
	return parseAuthority(made.Certificate, made.Key)
}

// renewsAt returns when RenewAuthority will replace this CA.
func (a *Authority) renewsAt() time.Time { return renewalTime(a.certificate) }

func parseAuthority(certificate, key []byte) (*Authority, error) {
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, errors.Wrap(err, "reading the CA")
	}
	if !pair.Leaf.IsCA {
		return nil, errors.New("the certificate is not a CA's")
	}
	return &Authority{Certificate: certificate, Key: key, certificate: pair.Leaf, key: pair.PrivateKey}, nil
}
