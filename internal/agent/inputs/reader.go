// Package inputs reads what the operator provides to a member: the settings, my.cnf, the passwords and the certificates.
package inputs

import (
	"bytes"
	"cmp"
	"maps"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/peers"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

// Values is what the operator has provided.
type Values struct {
	Settings protocol.Settings
	// MyCnf is for starting mysqld, and InitCnf for initialising a data directory.
	MyCnf, InitCnf string
	Accounts       mysql.BuiltinAccounts
	// Declaration is the encoded protocol.Declaration of users and databases, or empty.
	Declaration string
	// Declared is that declaration, or the last one that could be read. ManagedUsers lists its users, and the application's.
	Declared     protocol.Declaration
	ManagedUsers []string
	// Source is nil unless the cluster is a standby.
	Source  *protocol.Source
	Storage storage.Credentials
	// Certificate is the one in mysqld's files. A running mysqld may not have loaded it yet.
	Certificate mysqld.Certificate
	Expiries    metrics.Expiries
}

// Reader keeps the last good value of each input while its object is missing or bad. For example, if an administrator
// deletes the ConfigMap, Read fails, and the member goes on with the settings that it had.
type Reader struct {
	names            protocol.Names
	pool             string
	cluster          *kube.Cluster
	hub              *peers.Hub
	writeCertificate func(mysqld.Certificate) error

	values Values
	// These are what the settings, the source and the certificate were last read from.
	settingsText, sourceText string
	tls                      map[string][]byte
}

// NewReader returns a reader that also passes the election timeout and the certificates on to the hub, and mysqld's
// certificate to writeCertificate, whenever they change.
func NewReader(names protocol.Names, pool string, cluster *kube.Cluster, hub *peers.Hub, writeCertificate func(mysqld.Certificate) error) *Reader {
	return &Reader{names: names, pool: pool, cluster: cluster, hub: hub, writeCertificate: writeCertificate}
}

// Current returns the values as of the last Read.
func (r *Reader) Current() Values { return r.values }

// Read takes up every input that is good, and returns the first error among the others. It makes no call to the API server.
func (r *Reader) Read() error {
	return cmp.Or(r.readConfigMap(), r.readPasswords(), r.readSource(), r.readCertificates())
}

func (r *Reader) readConfigMap() error {
	data := r.cluster.ConfigMap()
	myCnfKey := protocol.MyCnfKey
	if r.pool != "" {
		myCnfKey = protocol.PoolConfigKey(r.pool)
	}
	if data[protocol.SettingsKey] == "" || data[myCnfKey] == "" {
		return errors.Errorf("waits for the ConfigMap %s", r.names.Base())
	}
	if text := data[protocol.SettingsKey]; text != r.settingsText {
		settings, err := protocol.Decode[protocol.Settings](text)
		if err == nil && (settings.ElectionTimeout <= 0 || settings.StallTimeout <= 0) {
			err = errors.New("it has no timeouts")
		}
		if pool, listed := settings.Pool(r.pool); listed {
			settings.Reconfigure = pool.Reconfigure
		} else if err == nil && r.pool != "" {
			// To go on without them would end the replica's delay.
			err = errors.Errorf("it has no settings for the pool %s", r.pool)
		}
		if err != nil {
			return errors.Wrapf(err, "reading the ConfigMap %s", r.names.Base())
		}
		r.values.Settings, r.settingsText = settings, text
		r.hub.SetElectionTimeout(settings.ElectionTimeout)
	}
	r.values.MyCnf, r.values.InitCnf = data[myCnfKey], data[protocol.InitCnfKey]
	return nil
}

func (r *Reader) readPasswords() error {
	secrets := r.cluster.Secrets()
	// The comparison allocates nothing, and spares each turn of the loop a copy of a long text.
	if text := secrets.System[protocol.DeclarationKey]; string(text) != r.values.Declaration {
		r.values.Declaration, r.values.ManagedUsers = string(text), nil
		// The leader reports a declaration that cannot be read.
		if declared, err := protocol.Decode[protocol.Declaration](string(text)); err == nil || len(text) == 0 {
			r.values.Declared = declared
		}
	}
	if r.values.ManagedUsers == nil && r.values.Settings.User != "" {
		r.values.ManagedUsers = []string{r.values.Settings.User}
		for _, user := range r.values.Declared.Users {
			r.values.ManagedUsers = append(r.values.ManagedUsers, user.Name)
		}
	}
	accounts := mysql.BuiltinAccounts{
		Database:      r.values.Settings.Database,
		User:          r.values.Settings.User,
		Password:      string(secrets.App[protocol.AppPasswordKey]),
		RootPassword:  string(secrets.System[protocol.RootPasswordKey]),
		ClonePassword: string(secrets.System[protocol.ClonePasswordKey]),
		Reader:        len(r.values.Settings.Pools) > 0,
	}
	if accounts.Password == "" || accounts.RootPassword == "" || accounts.ClonePassword == "" {
		return errors.Errorf("waits for the Secrets %s and %s", r.names.SystemSecret(), r.names.AppSecret())
	}
	r.values.Accounts = accounts
	r.values.Storage = storage.CredentialsFrom(func(key string) string { return string(secrets.System[key]) })
	return nil
}

func (r *Reader) readSource() error {
	system := r.cluster.Secrets().System
	switch text := system[protocol.SourceKey]; {
	case system == nil || string(text) == r.sourceText:
	case len(text) == 0:
		r.values.Source, r.sourceText = nil, ""
	default:
		source, err := protocol.Decode[protocol.Source](string(text))
		if err != nil || (source.Server == nil) == (source.Archive == nil) {
			// The decoder's error is left out, because it may quote the Secret.
			return errors.Errorf("%s in the Secret %s cannot be read", protocol.SourceKey, r.names.SystemSecret())
		}
		r.values.Source, r.sourceText = &source, string(text)
	}
	return nil
}

func (r *Reader) readCertificates() error {
	data := r.cluster.Secrets().TLS
	if data == nil {
		return errors.Errorf("waits for the Secret %s", r.names.TLSSecret())
	}
	if r.tls != nil && maps.EqualFunc(data, r.tls, bytes.Equal) {
		return nil
	}
	if err := r.hub.SetCredentials(data[protocol.CertificateKey], data[protocol.PrivateKeyKey], data[protocol.AuthorityKey]); err != nil {
		return err
	}
	certificate := mysqld.Certificate{
		Chain: string(data[protocol.CertificateKey]), Key: string(data[protocol.PrivateKeyKey]), Authorities: string(data[protocol.AuthorityKey]),
	}
	// mysqld presents an administrator's own certificate, if there is one. The agents always use the cluster's.
	if own := data[protocol.MysqlCertificateKey]; len(own) > 0 {
		certificate.Chain, certificate.Key = string(own), string(data[protocol.MysqlPrivateKeyKey])
		certificate.Authorities += "\n" + string(data[protocol.MysqlAuthorityKey])
	}
	if err := r.writeCertificate(certificate); err != nil {
		return err
	}
	r.tls, r.values.Certificate = data, certificate
	r.values.Expiries = metrics.Expiries{
		Cluster: pki.Expiry(data[protocol.CertificateKey]), Authority: pki.Expiry(data[protocol.AuthorityKey]), Own: pki.Expiry(data[protocol.MysqlCertificateKey]),
	}
	return nil
}
