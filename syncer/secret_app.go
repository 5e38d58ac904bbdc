package syncer

import (
	"context"
	"net"
	"net/url"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

// appSecret tells an application how to connect.
func (p *pass) appSecret() *object {
	name, opts := p.names.AppSecret(), p.cluster.Spec.MysqlOpts
	return secret(name, corev1.SecretTypeOpaque, func(ctx context.Context, data secretData) error {
		err := p.writer.setPassword(ctx, data, passwordKey{
			secret: name, key: protocol.AppPasswordKey, maxBytes: maxPasswordBytes,
			ref: opts.PasswordSecretRef, field: "spec.mysqlOpts.passwordSecretRef",
		})
		setBinding(data, p.cluster, opts.User, opts.Database)
		return err
	})
}

// setBinding adds the connection details beside the password, under the keys of the Service Binding specification.
func setBinding(data secretData, cluster *observed.Cluster, user, database string) {
	host, port := cluster.Names().LeaderService()+"."+cluster.Namespace+".svc", strconv.Itoa(protocol.MysqlPort)
	uri := url.URL{
		Scheme:  "mysql",
		User:    url.UserPassword(user, string(data[protocol.AppPasswordKey])),
		Host:    net.JoinHostPort(host, port),
		Path:    "/" + database,
		RawPath: "/" + url.PathEscape(database),
	}
	for key, value := range map[string]string{
		"type": "mysql", "provider": "risso", "host": host, "port": port, "database": database, "username": user, "uri": uri.String(),
	} {
		data[key] = []byte(value)
		if value == "" {
			delete(data, key)
		}
	}
}
