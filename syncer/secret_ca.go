package syncer

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/pki"
)

// caSecret holds the cluster's own CA. It is stored before any certificate is signed with it.
func (p *pass) caSecret() *object {
	var authority *pki.Authority
	o := secret(p.names.CASecret(), corev1.SecretTypeTLS, func(_ context.Context, data secretData) (err error) {
		authority, err = pki.RenewAuthority(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey], p.names.Base(), p.cluster.Time)
		if err != nil {
			return err
		}
		data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey] = authority.Certificate, authority.Key
		return nil
	})
	o.stored = func() { p.authority = authority }
	return o
}
