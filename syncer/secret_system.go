package syncer

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

func (p *pass) systemSecret() *object {
	name := p.names.SystemSecret()
	return secret(name, corev1.SecretTypeOpaque, func(ctx context.Context, data secretData) error {
		p.setArchiveCredentials(data)
		return cmp.Or(
			p.setPassword(ctx, data, passwordKey{
				secret: name, key: protocol.RootPasswordKey, maxBytes: maxPasswordBytes,
				ref: p.cluster.Spec.MysqlOpts.RootPasswordSecretRef, field: "spec.mysqlOpts.rootPasswordSecretRef",
			}),
			p.setPassword(ctx, data, passwordKey{secret: name, key: protocol.ClonePasswordKey, maxBytes: maxClonePasswordBytes}),
		)
	})
}

// setArchiveCredentials copies them to where the agents may read, so that no pod restarts for them.
func (p *pass) setArchiveCredentials(data secretData) {
	credentials, usable := p.cluster.ArchiveCredentials()
	if !usable {
		return
	}
	for _, key := range protocol.StorageKeys() {
		if delete(data, protocol.StorageKey(key)); len(credentials[key]) > 0 {
			data[protocol.StorageKey(key)] = credentials[key]
		}
	}
}
