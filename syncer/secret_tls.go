package syncer

import (
	"context"
	"reflect"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	tlsField       = "spec.tls.secretName"
	maxBundleBytes = 512 << 10
)

// bundleKeys says where in a Secret a pki.Bundle is.
type bundleKeys struct{ certificate, key, authorities string }

var (
	standardKeys = bundleKeys{protocol.CertificateKey, protocol.PrivateKeyKey, protocol.AuthorityKey}
	copiedKeys   = bundleKeys{protocol.MysqlCertificateKey, protocol.MysqlPrivateKeyKey, protocol.MysqlAuthorityKey}
)

func (k bundleKeys) all() []string { return []string{k.certificate, k.key, k.authorities} }

func (k bundleKeys) read(data secretData) pki.Bundle {
	return pki.Bundle{Certificate: data[k.certificate], Key: data[k.key], Authorities: data[k.authorities]}
}

func (k bundleKeys) write(data secretData, bundle pki.Bundle) {
	data[k.certificate], data[k.key], data[k.authorities] = bundle.Certificate, bundle.Key, bundle.Authorities
}

// tlsSecret holds the certificate that the cluster's CA has signed, and a copy of the user's own if the spec names one.
func (p *pass) tlsSecret() *object {
	return secret(p.names.TLSSecret(), corev1.SecretTypeTLS, func(ctx context.Context, data secretData) error {
		if p.authority == nil {
			return errors.New("its CA is not stored yet")
		}
		dnsNames := p.names.DNSNames(p.cluster.Namespace)
		// A gateway that passes TLS through shows its clients this certificate.
		if p.gateway().Enabled {
			dnsNames = append(dnsNames, p.names.GatewayDNSNames(p.cluster.Namespace)...)
		}
		for _, pool := range p.cluster.Spec.ReadReplicas {
			dnsNames = append(dnsNames, p.names.PoolDNSNames(p.cluster.Namespace, pool.Name)...)
		}
		bundle, renewAt, err := p.authority.Renew(standardKeys.read(data), dnsNames, p.cluster.Time)
		if err != nil {
			return err
		}
		standardKeys.write(data, bundle)
		p.writer.wakeAt(renewAt)
		p.certificates = data
		return p.copyUserCertificate(ctx, data)
	})
}

func (p *pass) copyUserCertificate(ctx context.Context, data secretData) error {
	name := p.cluster.Spec.TLS.SecretName
	if name == "" {
		for _, key := range copiedKeys.all() {
			delete(data, key)
		}
		return nil
	}
	user, err := p.writer.readUserSecret(ctx, tlsField, name, standardKeys.certificate, standardKeys.key)
	if err != nil {
		return err
	}
	bundle := standardKeys.read(user)
	if len(bundle.Certificate)+len(bundle.Key)+len(bundle.Authorities) > maxBundleBytes {
		return invalidSecret("%s: the Secret %s holds more than %d KiB of certificates", tlsField, name, maxBundleBytes>>10)
	}
	servable, changesAt, err := bundle.Servable(p.cluster.Time, nil)
	if !changesAt.IsZero() {
		p.writer.wakeAt(changesAt)
	}
	switch {
	case err == nil:
		copiedKeys.write(data, servable)
		if pki.LacksIssuerName(servable.Certificate) {
			p.warnOfCertificate("the certificate's issuer has no name, so Java's drivers cannot connect with TLS. Issue it with a commonName")
		}
	case acceptedEarlier(bundle, copiedKeys.read(data), p.cluster.Time):
		p.warnOfCertificate(err.Error() + ". Until then backups may fail, and a member that restarts may fail to start or to replicate")
	default:
		return invalidSecret("%s: in the Secret %s, %v", tlsField, name, err)
	}
	return nil
}

// warnOfCertificate bypasses the syncer's error, which would keep a new Secret from being created.
func (p *pass) warnOfCertificate(problem string) {
	p.writer.note(condition.Causef(condition.ReasonCertificateUnfit, "%s: in the Secret %s, %s", tlsField, p.cluster.Spec.TLS.SecretName, problem))
}

// acceptedEarlier reports whether the members already have this very bundle, from a release that checked less.
func acceptedEarlier(bundle, copied pki.Bundle, now time.Time) bool {
	_, err := bundle.Verify(now)
	return err == nil && reflect.DeepEqual(bundle, copied)
}
