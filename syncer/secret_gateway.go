package syncer

import (
	"context"
	"fmt"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pki"
)

// gatewaySecret holds the certificate that the gateway serves, and the CAs by which it checks the members.
//
// The gateway reads what strangers send, so it must hold no key that the agents accept from each other. The members'
// certificate is such a one. The gateway gets the user's certificate, or else its own, which is valid only for a server.
func (p *pass) gatewaySecret(ctx context.Context) *object {
	var served pki.Bundle
	o := partOf(p.gateway(), secret("", corev1.SecretTypeTLS, func(_ context.Context, data secretData) (err error) {
		if p.authority == nil || p.certificates == nil {
			return errors.New("the members' certificate is not stored yet")
		}
		issued, own := standardKeys.read(p.certificates), copiedKeys.read(p.certificates)
		served = pki.Bundle{Certificate: own.Certificate, Key: own.Key, Authorities: issued.Authorities}
		if _, notOfCluster := served.Verify(p.cluster.Time); len(own.Certificate) == 0 || notOfCluster == nil {
			if served, err = p.issueToGateway(standardKeys.read(data), issued.Authorities); err != nil {
				return err
			}
		}
		served.Authorities = pki.JoinAuthorities(maxBundleBytes, own.Authorities, issued.Authorities)
		standardKeys.write(data, served)
		return nil
	}))
	o.name = p.names.GatewaySecret()
	o.stored = func() {
		p.writer.note(p.remount(ctx, names.Digest(string(served.Certificate), string(served.Authorities))))
	}
	return o
}

func (p *pass) issueToGateway(stored pki.Bundle, authorities []byte) (pki.Bundle, error) {
	stored.Authorities = authorities
	bundle, renewAt, err := p.authority.RenewForServer(stored, p.names.GatewayDNSNames(p.cluster.Namespace), p.cluster.Time)
	if err == nil {
		p.writer.wakeAt(renewAt)
	}
	return bundle, err
}

// remount has each gateway see the Secret now. The kubelet takes over a minute to update a mounted Secret, unless the pod
// changes. With a new CA, the gateway could log in to no member for that long.
func (p *pass) remount(ctx context.Context, digest string) error {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, names.CertificateAnnotation, digest))
	for _, pod := range p.gateway().Pods {
		if pod.Pod.Object.Annotations[names.CertificateAnnotation] == digest {
			continue
		}
		if err := p.writer.client.Patch(ctx, pod.Pod.Object.DeepCopy(), patch); client.IgnoreNotFound(err) != nil {
			return p.writer.explain(&object{subject: pod.Pod.Object}, err)
		}
	}
	return nil
}
