package syncer

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
)

// SyncUserSecret keeps a user's binding Secret, and returns it if it is stored with a password that can be used.
// It may come with a Stall, and then holds the last password that was good.
func SyncUserSecret(ctx context.Context, cached client.Client, live client.Reader, cluster *mysqlcluster.Cluster, user *v1alpha1.MysqlUser) (*corev1.Secret, error) {
	p, name := newPass(cached, live, cluster), user.BindingSecretName()
	o := secret(name, corev1.SecretTypeOpaque, func(ctx context.Context, data secretData) error {
		err := p.setPassword(ctx, data, passwordKey{
			secret: name, key: protocol.AppPasswordKey, maxBytes: maxPasswordBytes, ref: user.Spec.PasswordSecretRef, field: "spec.passwordSecretRef",
		})
		p.setBinding(data, user.UserName(), firstDatabase(user.Spec.Permissions))
		return err
	})
	o.user = user
	err := p.sync(ctx, o)
	stored := o.subject.(*corev1.Secret)
	if !o.exists || p.result.Retry || checkPassword(stored.Data[protocol.AppPasswordKey], maxPasswordBytes) != nil {
		return nil, err
	}
	return stored, err
}

func firstDatabase(permissions []v1alpha1.Permission) string {
	for _, permission := range permissions {
		if permission.Database != "*" {
			return permission.Database
		}
	}
	return ""
}
