package session

import (
	"crypto/tls"
	"net"
	"strconv"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/sleep"
)

// The gateway adds these to each connection's attributes, which performance_schema shows.
const idAttribute, addressAttribute = "_risso_session", "_risso_client"

// identity is what it takes to log in as the client.
type identity struct {
	// login is the client's own.
	login wire.Login
	// password is valid unless the session is pinned for lack of it.
	password wire.Password
	// tlsVersion is zero without TLS.
	tlsVersion uint16
}

// serverLogin returns the login to send to a server.
func (s *Session) serverLogin() wire.Login {
	return s.identity.login.WithAttribute(addressAttribute, s.socket.RemoteAddr().String()).
		WithAttribute(idAttribute, strconv.FormatUint(uint64(s.id), 10))
}

// serverTLS gives the server's connection no better TLS than the client's, so that mysqld's own rules decide who gets in.
func (s *Session) serverTLS() *tls.Config {
	if s.identity.tlsVersion == 0 {
		return nil
	}
	return s.host.ServerTLS(s.identity.tlsVersion)
}

// logIn lets the client log in to a member. It passes on the member's greeting, so that every plugin works as it would
// without the gateway.
func (s *Session) logIn(loggedIn func()) error {
	route, err := s.connect()
	if err != nil {
		return err
	}
	greeting := s.server.Load().Greeting
	if pin := opaquePin(route); pin != "" {
		loggedIn() // The gateway cannot see the login end. mysqld limits it.
		if err := s.client.Say(greeting.Encode()); err != nil {
			return err
		}
		return s.relayBytes(pin)
	}

	s.limitLogin()
	greeting.ID = s.id
	greeting.Capabilities &^= wire.Extension
	if err := s.readLogin(greeting); err != nil {
		return s.refuseLogin(err)
	}
	first, err := s.open(greeting.Nonce)
	if err != nil {
		return err
	}
	if err := s.authenticate(first); err != nil {
		return err
	}
	s.client.Compress(s.identity.login.Capabilities)
	loggedIn()
	err = s.startFollowing()
	s.betweenCommands = err == nil
	return err
}

// open sends the client's login to a member, and returns the answer that it holds.
//
// The member may have gone since its greeting, or may have a new certificate that the gateway is about to learn of. Then
// the login goes to another connection, with no plugin named, so that the server sends the client a new nonce.
func (s *Session) open(nonce []byte) (answer, error) {
	const backoff = 100 * time.Millisecond
	login := s.serverLogin()
	first := answer{plugin: login.Plugin, nonce: nonce, data: login.Answer}
	for giveUp := s.loginDeadline.Add(-s.host.Limits.Login / 2); ; {
		server := s.server.Load()
		err := server.Open(login, s.serverTLS())
		if err == nil {
			return first, nil
		}
		s.dropServer()
		if !login.Capabilities.Has(wire.PluginAuth) || time.Now().After(giveUp) || sleep.For(s.ctx, backoff) != nil {
			return answer{}, s.refuse(gatewayError(errBadHandshake, connectionError, "cannot log in to %s: %v", server.link.Member.Pod, err))
		}
		if _, err := s.connect(); err != nil {
			return answer{}, err
		}
		s.limitLogin()
		login.Plugin, login.Answer, s.moved = "", nil, true
	}
}

func (s *Session) limitLogin() {
	s.loginDeadline = time.Now().Add(s.host.Limits.Login)
	_ = s.socket.SetDeadline(s.loginDeadline) // it fails only on a closed socket, where reading fails too
}

// connect waits for a member that greets it.
func (s *Session) connect() (*protocol.GatewayRoute, error) {
	hold := s.newHold(s.host.Limits.LoginHold)
	defer hold.end()
	for {
		view := s.host.Members.View()
		if member := view.Pick(s.port); member != nil {
			s.unparkable.Store(new(time.Now()))
			err := s.attach(view, member)
			if err == nil && s.host.Members.View().Advise(s.server.Load().link) <= advisesLogin {
				return view.Route(member), nil
			}
			s.dropServer()
			// The client would get this from the server too, as for too many connections.
			if refusal := (*wire.Error)(nil); errors.As(err, &refusal) && refusal.Code != errServerShutdown {
				return nil, s.refuse(refusal)
			}
			hold.cause = err
		}
		if err := hold.wait(view); errors.Is(err, errHeldTooLong) {
			s.host.Metrics.Refused(metrics.LimitHold)
			return nil, s.refuse(hold.refusal(""))
		} else if err != nil {
			return nil, err
		}
	}
}

// opaquePin says why the gateway must pass a new connection through untouched, if it must.
//
// A client signs its TLS handshake, so only the server that ends TLS can check the client's certificate. And nothing
// before the handshake says who the client is. So while any account needs a certificate, no TLS may end here.
func opaquePin(route *protocol.GatewayRoute) protocol.Pin {
	switch {
	case route == nil:
		return protocol.PinOldAgent
	case route.ClientCertificates:
		return protocol.PinClientCertificates
	default:
		return ""
	}
}

// readLogin greets the client, and reads its answer, within TLS if it asks for that.
func (s *Session) readLogin(greeting wire.Greeting) error {
	if err := s.client.Say(greeting.Encode()); err != nil {
		return err
	}
	payload, err := s.client.Receive(wire.MaxLoginSize)
	if err == nil && wire.AsksForTLS(payload) {
		var secured *tls.Conn
		s.client.Layer(func(socket net.Conn) net.Conn {
			secured = tls.Server(socket, s.host.ClientTLS)
			return secured
		})
		payload, err = s.client.Receive(wire.MaxLoginSize)
		s.identity.tlsVersion = secured.ConnectionState().Version
	}
	if err != nil {
		return err
	}
	s.identity.login, err = wire.ParseLogin(payload, greeting.Capabilities)
	return err
}

// changeUser relays a new login on the same connection.
func (s *Session) changeUser() error {
	server := s.server.Load()
	s.limitLogin()
	payload, err := s.client.Take(wire.MaxLoginSize)
	if err == nil {
		s.identity.login, err = s.identity.login.ParseChangeUser(payload)
	}
	if err != nil {
		return s.refuseLogin(err)
	}
	login := s.serverLogin()
	if s.moved {
		// The client has answered another server's nonce. With no plugin named, this server sends a new one.
		login.Plugin, login.Answer = "", nil
	}
	s.state.Restart()
	if err := server.Command(login.EncodeChangeUser()); err != nil {
		return err
	}
	if err := s.authenticate(answer{}); err != nil {
		return err
	}
	return s.startFollowing()
}
