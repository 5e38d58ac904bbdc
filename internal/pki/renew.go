package pki

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"slices"
	"time"
)

const (
	certificateLifetime = 365 * day
	// overlap is how long a new CA is trusted before it signs, and how long the old one is trusted after that.
	overlap = 30 * day
)

// Renew returns the bundle to use now, which is the stored one if that is still right, and when to call again.
// The certificate serves as both server and client. Its first name is also its subject.
func (a *Authority) Renew(stored Bundle, dnsNames []string, now time.Time) (Bundle, time.Time, error) {
	bundle, reissue := stored, a.reissueTime(stored, dnsNames, now)
	if !now.Before(reissue) {
		var err error
		bundle, err = sign(&x509.Certificate{
			Subject:     pkix.Name{CommonName: dnsNames[0]},
			DNSNames:    dnsNames,
			KeyUsage:    x509.KeyUsageDigitalSignature,
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		}, a, now, certificateLifetime)
		if err != nil {
			return stored, now, err
		}
	}

	bundle.Authorities = encodeCertificate(a.certificate.Raw)
	next := a.renewsAt()
	if trustedUntil := a.certificate.NotBefore.Add(2 * overlap); now.Before(trustedUntil) {
		for _, old := range parseCertificates(stored.Authorities) {
			if !old.Equal(a.certificate) && now.Before(old.NotAfter) {
				bundle.Authorities = append(bundle.Authorities, encodeCertificate(old.Raw)...)
				next = earliest(next, trustedUntil)
			}
		}
	}
	if !bytes.Equal(bundle.Certificate, stored.Certificate) || !bytes.Equal(bundle.Authorities, stored.Authorities) {
		reissue = a.reissueTime(bundle, dnsNames, now)
	}
	return bundle, earliest(next, reissue), nil
}

// reissueTime returns when the bundle needs a new certificate.
func (a *Authority) reissueTime(bundle Bundle, dnsNames []string, now time.Time) time.Time {
	// A damaged list of CAs is mended without a new certificate.
	bundle.Authorities = slices.Concat(encodeCertificate(a.certificate.Raw), bundle.Authorities)
	expires, err := bundle.Verify(now)
	if err != nil {
		return now
	}
	certificate := parseCertificates(bundle.Certificate)[0]
	if !slices.Equal(certificate.DNSNames, dnsNames) {
		return now
	}
	if certificate.CheckSignatureFrom(a.certificate) == nil {
		return renewalTime(certificate)
	}
	// An older CA signed it. Clients get as much of the overlap to learn the new one as its life allows.
	return earliest(a.certificate.NotBefore.Add(overlap), expires.Add(-day))
}
