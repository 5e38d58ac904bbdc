// Package upstream is Risso's client of a source: a MySQL server from 5.7 on, which a standby or a read replica follows.
// It only ever reads there.
//
// [Server] connects, [Server.Look] says where the source stands, and [Server.Dump] streams its binlog. [Filter] chooses
// what a standby applies of that, and [Server.Survey] finds what a source lacks before it is copied.
package upstream

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"net"
	"slices"
	"time"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// dialTimeout leaves time for DNS and for another region, and is short enough to find a new leader soon.
	dialTimeout = 3 * time.Second
	// CallTimeout limits a login, and a query that reads no user's table.
	CallTimeout = 10 * time.Second
)

// Server is a source, and the way to reach it.
type Server struct {
	protocol.SourceServer
	// Via, unless it is nil, connects the sessions of Open through a tunnel.
	Via func(context.Context) (net.Conn, error)
}

// Open returns a pool whose sessions have these settings. It does not connect until it is first used.
func (s Server) Open(settings map[string]string) (*sql.DB, error) {
	config := driver.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd = "tcp", s.Address(), s.User, s.Password
	config.Timeout, config.InterpolateParams, config.Logger = dialTimeout, true, &driver.NopLogger{}
	if s.Via != nil {
		config.Timeout, config.DialFunc = CallTimeout, func(ctx context.Context, _, _ string) (net.Conn, error) { return s.Via(ctx) }
	}
	// These override whatever the source's my.cnf sets.
	config.Params = map[string]string{"sql_mode": "''", "autocommit": "ON", "sql_select_limit": "18446744073709551615", "max_execution_time": "0"}
	for name, value := range settings {
		config.Params[name] = value
	}
	var err error
	if config.TLS, err = s.tlsConfig(); err != nil {
		return nil, err
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, errors.Wrap(err, "configuring the connection")
	}
	return sql.OpenDB(connector), nil
}

// tlsConfig returns nil if TLS is disabled.
func (s Server) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: s.Host, MinVersion: tls.VersionTLS12}
	if s.Authorities != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(s.Authorities)) {
			return nil, errors.New("tls.caSecretRef holds no certificate in PEM")
		}
	}
	// MySQL 5.7 offers no key exchange that Go enables by itself.
	for _, suite := range tls.CipherSuites() {
		config.CipherSuites = append(config.CipherSuites, suite.ID)
	}
	config.CipherSuites = append(config.CipherSuites, tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_CBC_SHA)
	switch s.TLS {
	case protocol.TLSDisabled:
		return nil, nil
	case protocol.TLSVerifyIdentity:
	case protocol.TLSVerifyCA:
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, intermediate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(intermediate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return errors.Wrap(err, "tls")
		}
	default:
		// This mode trusts any server, so it loses little by taking the TLS 1.1 that builds before 5.7.28 end at.
		config.InsecureSkipVerify, config.MinVersion = true, tls.VersionTLS10
	}
	return config, nil
}

// The error numbers that this package acts on.
const (
	errDatabaseDenied  = 1044
	errAccessDenied    = 1045
	errHostDenied      = 1130
	errUnknownVariable = 1193
	errPrivilegeNeeded = 1227
	errOffline         = 3032
	errInsecure        = 3159
)

// ErrorNumber returns MySQL's number for an error, or zero if the error did not come from a server.
func ErrorNumber(err error) uint16 {
	var fromDriver *driver.MySQLError
	var fromWire *wire.Error
	switch {
	case errors.As(err, &fromDriver):
		return fromDriver.Number
	case errors.As(err, &fromWire):
		return fromWire.Code
	default:
		return 0
	}
}

// Refused reports whether the source has denied the account a login or a privilege.
func Refused(err error) bool {
	return slices.Contains([]uint16{errAccessDenied, errHostDenied, errDatabaseDenied, errPrivilegeNeeded}, ErrorNumber(err))
}

// WhyNothingCommitted explains a state for which protocol.SourceState.Committed knows no set.
func WhyNothingCommitted(s Server, state protocol.SourceState) string {
	if state.Offline {
		return "the source " + s.Address() + " is closed to clients, as it is in a failover"
	}
	return "the source " + s.Address() + " is a follower of a MysqlCluster, and may hold writes that a failover undoes. Name that cluster's leader Service"
}

// Explain says what an error means, in words that stay the same from one attempt to the next.
func (s Server) Explain(err error) string {
	var network *net.OpError
	var dns *net.DNSError
	switch number := ErrorNumber(err); {
	case Refused(err):
		return "the source " + s.Address() + " refuses the account " + s.User + ". Check its password, its host, and that it has REPLICATION SLAVE and REPLICATION CLIENT"
	case number == errInsecure:
		return "the source " + s.Address() + " requires TLS. Change tls.mode"
	case number == errOffline:
		return WhyNothingCommitted(s, protocol.SourceState{Offline: true})
	case errors.Is(err, driver.ErrNoTLS):
		return "the source " + s.Address() + " offers no TLS. Give it a certificate, or set tls.mode to Disabled"
	case errors.As(err, &dns):
		return "the source's host " + s.Host + " cannot be resolved: " + dns.Err
	case errors.As(err, &network):
		return "the source " + s.Address() + " cannot be reached: " + network.Err.Error()
	default:
		return "the source " + s.Address() + " cannot be read: " + err.Error()
	}
}
