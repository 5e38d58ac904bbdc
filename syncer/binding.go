package syncer

import (
	"context"
	"encoding/json"
	"maps"
	"net"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	bindingProvider = "risso"
	// maxBindingAuthorities keeps each key small enough to be an environment variable, even if a user's ca.crt is a bundle
	// of all the public roots. The CAs that the server's chain needs come first.
	maxBindingAuthorities = 32 << 10
)

// gatewayPrefix begins the keys that lead through the gateway. The others stay as they are, so that enabling the gateway
// moves no application.
const gatewayPrefix = "gateway-"

// setBinding adds the connection details beside the password, under the keys of the Service Binding specification.
func (w *writer) setBinding(ctx context.Context, data secretData, user, database string) error {
	setKeys(data, map[string]string{"type": "mysql", "provider": bindingProvider, "database": database, "username": user})
	w.setAddress(data, "", w.cluster.Names().LeaderService())
	maps.DeleteFunc(data, func(key string, _ []byte) bool { return slices.Contains(gatewayKeys(), key) })
	if w.cluster.Spec.Gateway.Enabled {
		w.setAddress(data, gatewayPrefix, w.cluster.Names().Gateway())
		data[gatewayPrefix+"read-port"] = []byte(strconv.Itoa(protocol.ProxyReadPort))
	}
	return w.setTrust(ctx, data)
}

func gatewayKeys() (keys []string) {
	for _, key := range []string{"host", "port", "read-port", "uri", "uri-mysql2", "uri-mariadb-jdbc"} {
		keys = append(keys, gatewayPrefix+key)
	}
	return keys
}

func (w *writer) setAddress(data secretData, prefix, service string) {
	host, port, database := service+"."+w.cluster.Namespace+".svc", strconv.Itoa(protocol.MysqlPort), string(data["database"])
	uri := url.URL{
		Scheme:  "mysql",
		User:    url.UserPassword(string(data["username"]), string(data[protocol.AppPasswordKey])),
		Host:    net.JoinHostPort(host, port),
		Path:    "/" + database,
		RawPath: "/" + url.PathEscape(database),
	}
	setKeys(data, map[string]string{prefix + "host": host, prefix + "port": port, prefix + "uri": uri.String()})
}

// setTrust adds ca.crt to a binding, and the URIs that include it. It reads the stored TLS Secret, so that it follows what
// the members serve, and not a user's certificate that was refused.
//
// uri itself has no parameters, because each driver names them differently and most reject those of the others.
func (w *writer) setTrust(ctx context.Context, data secretData) error {
	secret := &corev1.Secret{}
	err := w.client.Get(ctx, client.ObjectKey{Namespace: w.cluster.Namespace, Name: w.cluster.Names().TLSSecret()}, secret)
	if client.IgnoreNotFound(err) != nil {
		return errors.Wrap(err, "reading the cluster's certificate")
	}
	authorities, namesHost := data[protocol.AuthorityKey], func(string) bool { return false }
	if err == nil && w.cluster.Names().Owns(secret) {
		issued, own := standardKeys.read(secret.Data), copiedKeys.read(secret.Data)
		// The cluster's CA is there beside the user's, so that clients go on if spec.tls.secretName is removed.
		authorities = pki.JoinAuthorities(maxBindingAuthorities, own.Authorities, issued.Authorities)
		namesHost = func(host string) bool { return len(own.Certificate) == 0 || pki.Names(own.Certificate, host) }
	}
	if len(authorities) == 0 {
		return nil
	}
	data[protocol.AuthorityKey] = authorities
	for _, prefix := range []string{"", gatewayPrefix} {
		if host := string(data[prefix+"host"]); host != "" {
			data[prefix+"uri-mysql2"] = []byte(mysql2URI(string(data[prefix+"uri"]), authorities, namesHost(host)))
			data[prefix+"uri-mariadb-jdbc"] = []byte(mariadbJDBCURI(net.JoinHostPort(host, string(data[prefix+"port"])), string(data["database"]), authorities, namesHost(host)))
		}
	}
	return nil
}

// mysql2URI is for Node's mysql2, which reads each parameter as JSON.
func mysql2URI(uri string, authorities []byte, namesHost bool) string {
	options, _ := json.Marshal(struct { // these types always encode
		CA             string `json:"ca"`
		VerifyIdentity bool   `json:"verifyIdentity"`
	}{string(authorities), namesHost})
	return uri + "?" + url.Values{"ssl": {string(options)}}.Encode()
}

// mariadbJDBCURI is for MariaDB Connector/J. That driver decodes nothing in a URI, so the URI holds no user name or password,
// and no database whose name would end it.
//
// The key is not jdbc-url, because Spring and Quarkus would start to use that in applications that bind today, with whichever
// driver those have.
func mariadbJDBCURI(hostPort, database string, authorities []byte, namesHost bool) string {
	if strings.Contains(database, "?") {
		database = ""
	}
	return "jdbc:mariadb://" + hostPort + "/" + database +
		"?useSsl=true&disableSslHostnameVerification=" + strconv.FormatBool(!namesHost) + "&serverSslCert=" + string(pki.WithoutTrustSettings(authorities))
}

func setKeys(data secretData, values map[string]string) {
	for key, value := range values {
		data[key] = []byte(value)
		if value == "" {
			delete(data, key)
		}
	}
}

// syncTrust keeps ca.crt current in every binding of a paused cluster, whose certificates are still renewed. It leaves the
// passwords alone.
func (w *writer) syncTrust(ctx context.Context) error {
	var secrets corev1.SecretList
	if err := w.cache.List(ctx, &secrets, client.InNamespace(w.cluster.Namespace), client.MatchingLabels{v1alpha1.ClusterLabel: w.cluster.Name}); err != nil {
		return errors.Wrap(err, "listing the binding Secrets")
	}
	for _, secret := range secrets.Items {
		if string(secret.Data["provider"]) != bindingProvider {
			continue
		}
		stored := maps.Clone(secret.Data)
		err := w.setTrust(ctx, secret.Data)
		if err == nil && !reflect.DeepEqual(stored, secret.Data) {
			err = w.client.Update(ctx, &secret)
		}
		if err != nil {
			return w.explain(&object{subject: &secret}, err)
		}
	}
	return nil
}
