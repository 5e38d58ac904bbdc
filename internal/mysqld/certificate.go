package mysqld

import "risso.dev/mysql-operator/internal/durable"

const (
	certificateFile = "tls.crt"
	keyFile         = "tls.key"
)

// Certificate holds, as PEM, the certificate and key that mysqld serves, and the authorities with which it verifies
// other members.
type Certificate struct{ Chain, Key, Authorities string }

// AuthorityFile is where WriteCertificate puts the authorities.
func (s Server) AuthorityFile() string { return s.runPath("ca.crt") }

// WriteCertificate writes the certificate's files, and must be called before Start. A running server uses the new files
// after mysql.Config.ReloadTLS.
func (s Server) WriteCertificate(certificate Certificate) error {
	for path, text := range map[string]string{
		s.AuthorityFile():          certificate.Authorities,
		s.runPath(certificateFile): certificate.Chain,
		s.runPath(keyFile):         certificate.Key,
	} {
		if err := durable.Replace(path, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
