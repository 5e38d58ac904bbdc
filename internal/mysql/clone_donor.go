package mysql

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"net"
	"os"
	"strconv"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Donor is a server to clone.
type Donor struct {
	// Host is a name or an IPv4 address. The clone plugin does not accept an IPv6 address.
	Host string
	Port int
	// User is empty for a member's clone account.
	User, Password string
	// AuthorityFile holds the certificate authorities that verify the donor's certificate. Without one, any is accepted.
	AuthorityFile string
	// Plain turns TLS off.
	Plain bool
}

// Executed asks the donor which transactions it has committed.
func (d Donor) Executed(ctx context.Context) (gtid.Set, error) {
	executed, err := d.variable(ctx, "gtid_executed")
	if err != nil {
		return gtid.Set{}, err
	}
	return gtid.Parse(executed)
}

// ServerUUID asks the donor under which UUID it numbers its own transactions.
func (d Donor) ServerUUID(ctx context.Context) (string, error) { return d.variable(ctx, "server_uuid") }

func (d Donor) variable(ctx context.Context, name string) (value string, err error) {
	authorities, err := os.ReadFile(d.AuthorityFile)
	if err != nil {
		return "", errors.WithStack(err)
	}
	config := driver.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd = "tcp", d.address(), cloneUser, d.Password
	config.Logger = &driver.NopLogger{}
	config.TLS = verifyAuthority(authorities)
	connector, err := driver.NewConnector(config)
	if err != nil {
		return "", errors.Wrap(err, "configuring the connection")
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	err = db.QueryRowContext(ctx, "SELECT @@GLOBAL."+name+" LIMIT 1").Scan(&value)
	return value, errors.Wrapf(err, "asking %s for its %s", d.Host, name)
}

// verifyAuthority checks the server's chain, but not its name, as the clone itself does. A user's own certificate need
// not name the members.
func verifyAuthority(authorities []byte) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authorities)
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, intermediate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(intermediate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return errors.WithStack(err)
	}}
}

func (d Donor) address() string { return net.JoinHostPort(d.Host, strconv.Itoa(d.Port)) }
