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
	// overlap is how long a new CA is trusted before it signs, and how long the old CA stays trusted after that.
	overlap = 30 * day
)

// Renew returns the bundle to use now, and when to call again. That is the stored bundle if nothing has to change.
// The certificate is valid for both a server and a client, and its first DNS name is also its subject.
//
// Members and clients load a new bundle at different moments. So a CA is rotated in three steps, such that each
// bundle trusts the certificate of the one before and the one after. Counting from the day the new CA is made:
//
//	day  certificate signed by  trusted CAs
//	0    the old CA             new and old
//	30   the new CA             new and old
//	60   the new CA             new
//
// The second step comes earlier if the old certificate is about to expire.
func (a *Authority) Renew(stored Bundle, dnsNames []string, now time.Time) (Bundle, time.Time, error) {
	return a.renew(stored, dnsNames, now, x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth)
}

// RenewForServer is like Renew, for a certificate that no server accepts from a client.
func (a *Authority) RenewForServer(stored Bundle, dnsNames []string, now time.Time) (Bundle, time.Time, error) {
	return a.renew(stored, dnsNames, now, x509.ExtKeyUsageServerAuth)
}

func (a *Authority) renew(stored Bundle, dnsNames []string, now time.Time, usages ...x509.ExtKeyUsage) (Bundle, time.Time, error) {
	bundle, reissue := stored, a.reissueTime(stored, dnsNames, now)
	if !now.Before(reissue) {
		var err error
		bundle, err = sign(&x509.Certificate{
			Subject:     pkix.Name{CommonName: dnsNames[0]},
			DNSNames:    dnsNames,
			KeyUsage:    x509.KeyUsageDigitalSignature,
			ExtKeyUsage: usages,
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
	// Verify with this CA added, so that a damaged list of CAs is repaired without a new certificate.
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
	// An older CA signed the certificate. Keep it until the overlap ends, so that clients can learn the new CA, but
	// replace it a day before it expires.
	return earliest(a.certificate.NotBefore.Add(overlap), expires.Add(-day))
}
