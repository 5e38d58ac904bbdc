// Package backend is the gateway's connection to one mysqld, on behalf of one client.
package backend

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/socket"
	"risso.dev/mysql-operator/internal/gateway/wire"
)

const (
	// dialTimeout is short, because another attempt may find that another member has taken over.
	dialTimeout = time.Second
	// CallTimeout limits a login, and each of the gateway's own statements. It is mysqld's default connect_timeout.
	CallTimeout = 10 * time.Second
	// maxRounds limits the messages of one login.
	maxRounds = 16
)

// KeepAlive ends a connection about half a minute after the other end's node was lost.
var KeepAlive = net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 3}

// ErrNeedsMore means that an account wants something other than a password.
var ErrNeedsMore = errors.New("the account needs more than a password")

// Conn is a connection that has been greeted. Any goroutine may use Socket.
type Conn struct {
	*wire.Conn
	Socket   *net.TCPConn
	Greeting wire.Greeting
	// Capabilities are those of the login.
	Capabilities wire.Capabilities
}

// Dial connects, and reads the greeting. If the server sends an error in its place, that is a *wire.Error. The connection
// has a deadline, which the caller lifts once it has logged in.
func Dial(ctx context.Context, address netip.AddrPort) (*Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout, KeepAliveConfig: KeepAlive}
	conn, err := dialer.DialTCP(ctx, "tcp", netip.AddrPort{}, address)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	return Greet(ctx, conn)
}

// Greet is Dial for a connection that the caller has made. It closes that after an error.
func Greet(ctx context.Context, conn *net.TCPConn) (*Conn, error) {
	c := &Conn{Conn: wire.NewConn(socket.Direct(conn)), Socket: conn}
	defer context.AfterFunc(ctx, c.Close)()
	c.Limit(CallTimeout)
	payload, err := c.Receive(wire.MaxLoginSize)
	switch {
	case err != nil:
	case len(payload) > 0 && payload[0] == wire.HeaderError:
		err = wire.ParseError(payload)
	default:
		c.Greeting, err = wire.ParseGreeting(payload)
	}
	if err != nil {
		c.Close()
		return nil, errors.Wrap(err, "reading the greeting")
	}
	return c, nil
}

// Limit sets the deadline for reads and writes. It fails only on a closed socket, where those fail too.
func (c *Conn) Limit(timeout time.Duration) { _ = c.Socket.SetDeadline(time.Now().Add(timeout)) }

// Unlimit lifts the deadline. A client's statement may take as long as the client cares to wait.
func (c *Conn) Unlimit() { _ = c.Socket.SetDeadline(time.Time{}) }

// Close ends the connection at once. Any goroutine may call it.
func (c *Conn) Close() { _ = c.Socket.Close() }

// Quit says goodbye and closes, so that mysqld logs no aborted connection.
func (c *Conn) Quit() {
	c.Limit(dialTimeout)
	c.StartCommand()
	_ = c.Say([]byte{wire.ComQuit}) // the server may be gone
	c.Close()
}

// Open answers the greeting with a login. secure is nil for a client without TLS, whose connection then has none either:
// mysqld must see for itself whether an account that requires TLS has it.
func (c *Conn) Open(login wire.Login, secure *tls.Config) error {
	// The gateway needs the trackers. Compression would only cost it time, on this leg.
	login.Capabilities = login.Capabilities&^(wire.Compress|wire.CompressZstd|wire.TLS) | wire.SessionTrack | wire.SecureConnection
	if secure != nil {
		login.Capabilities |= wire.TLS
	}
	const shapesMessages = wire.TLS | wire.DeprecateEOF | wire.OptionalMetadata | wire.QueryAttributes
	if !c.Greeting.Capabilities.Has(login.Capabilities & shapesMessages) {
		return errors.Errorf("MySQL %s lacks a part of the protocol that the session uses", c.Greeting.Version)
	}
	c.Capabilities = login.Capabilities
	if secure != nil {
		if err := c.Say(login.TLSRequest()); err != nil {
			return err
		}
		c.Layer(func(plain net.Conn) net.Conn { return tls.Client(plain, secure) })
	}
	return c.Say(login.Encode())
}

// LogIn logs in with a password. If the server refuses, the error is a *wire.Error.
func (c *Conn) LogIn(login wire.Login, password wire.Password, secure *tls.Config) error {
	login.Plugin, login.Answer = wire.CachingSHA2, password.CachingSHA2Answer(c.Greeting.Nonce)
	login.Capabilities |= wire.PluginAuth
	if err := c.Open(login, secure); err != nil {
		return err
	}
	prover := wire.Prover{Password: password, Nonce: c.Greeting.Nonce, Secure: secure != nil}
	for range maxRounds {
		message, err := c.Receive(wire.MaxLoginSize)
		switch {
		case err != nil:
			return err
		case len(message) == 0:
			return wire.ErrMalformed
		case message[0] == wire.HeaderOK:
			return nil
		case message[0] == wire.HeaderError:
			return wire.ParseError(message)
		}
		answered, err := prover.Answer(c.Conn, message)
		if err != nil {
			return err
		}
		if !answered {
			break
		}
	}
	return ErrNeedsMore
}
