package agent

import (
	"bytes"
	"maps"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

// inputs is what the operator has provided. Each part keeps its last good value while its object is missing or bad.
type inputs struct {
	settings       protocol.Settings
	settingsText   string
	myCnf, initCnf string
	accounts       mysql.Accounts
	declaration    string
	storage        storage.Credentials
	tls            map[string][]byte
	// certificate is what is in mysqld's files.
	certificate mysqld.Certificate
	expiries    metrics.Expiries
}

// readInputs returns the first thing that is wrong, having taken up all that is not.
func (a *agent) readInputs() error {
	for _, err := range []error{a.readConfigMap(), a.readPasswords(), a.readCertificates()} {
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *agent) readConfigMap() error {
	data := a.cluster.ConfigMap()
	if data[protocol.SettingsKey] == "" || data[protocol.MyCnfKey] == "" {
		return errors.Errorf("waits for the ConfigMap %s", a.names.Base())
	}
	if text := data[protocol.SettingsKey]; text != a.inputs.settingsText {
		settings, err := protocol.Decode[protocol.Settings](text)
		if err == nil && (settings.ElectionTimeout <= 0 || settings.StallTimeout <= 0) {
			err = errors.New("it has no timeouts")
		}
		if err != nil {
			return errors.Wrapf(err, "reading the ConfigMap %s", a.names.Base())
		}
		a.inputs.settings, a.inputs.settingsText = settings, text
		a.hub.SetElectionTimeout(settings.ElectionTimeout)
	}
	a.inputs.myCnf, a.inputs.initCnf = data[protocol.MyCnfKey], data[protocol.InitCnfKey]
	return nil
}

func (a *agent) readPasswords() error {
	secrets := a.cluster.Secrets()
	if text := secrets.System[protocol.DeclarationKey]; string(text) != a.inputs.declaration {
		a.inputs.declaration = string(text)
	}
	accounts := mysql.Accounts{
		Database:      a.inputs.settings.Database,
		User:          a.inputs.settings.User,
		Password:      string(secrets.App[protocol.AppPasswordKey]),
		RootPassword:  string(secrets.System[protocol.RootPasswordKey]),
		ClonePassword: string(secrets.System[protocol.ClonePasswordKey]),
	}
	if accounts.Password == "" || accounts.RootPassword == "" || accounts.ClonePassword == "" {
		return errors.Errorf("waits for the Secrets %s and %s", a.names.SystemSecret(), a.names.AppSecret())
	}
	a.inputs.accounts = accounts
	a.inputs.storage = storage.CredentialsFrom(func(key string) string { return string(secrets.System[key]) })
	return nil
}

func (a *agent) readCertificates() error {
	data := a.cluster.Secrets().TLS
	if data == nil {
		return errors.Errorf("waits for the Secret %s", a.names.TLSSecret())
	}
	if a.inputs.tls != nil && maps.EqualFunc(data, a.inputs.tls, bytes.Equal) {
		return nil
	}
	if err := a.hub.SetCredentials(data[protocol.CertificateKey], data[protocol.PrivateKeyKey], data[protocol.AuthorityKey]); err != nil {
		return err
	}
	certificate := mysqld.Certificate{
		Chain: string(data[protocol.CertificateKey]), Key: string(data[protocol.PrivateKeyKey]), Authorities: string(data[protocol.AuthorityKey]),
	}
	if users := data[protocol.MysqlCertificateKey]; len(users) > 0 {
		certificate.Chain, certificate.Key = string(users), string(data[protocol.MysqlPrivateKeyKey])
		certificate.Authorities += "\n" + string(data[protocol.MysqlAuthorityKey])
	}
	if err := a.server.WriteCertificate(certificate); err != nil {
		return err
	}
	a.inputs.tls, a.inputs.certificate = data, certificate
	a.inputs.expiries = metrics.Expiries{
		Cluster: pki.Expiry(data[protocol.CertificateKey]), Authority: pki.Expiry(data[protocol.AuthorityKey]), Own: pki.Expiry(data[protocol.MysqlCertificateKey]),
	}
	return nil
}
