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
	s.lock.Lock()
	defer s.lock.Unlock()
	route, err := s.connect()
	if err != nil {
		return err
	}
	server := s.server.Load()
	greeting := server.Greeting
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
	if err := server.Open(s.serverLogin(), s.serverTLS()); err != nil {
		return s.refuse(gatewayError(errBadHandshake, connectionError, "cannot log in to %s: %v", server.link.Member.Pod, err))
	}
	login := s.identity.login
	if err := s.authenticate(answer{plugin: login.Plugin, nonce: greeting.Nonce, data: login.Answer}); err != nil {
		return err
	}
	s.client.Compress(login.Capabilities)
	loggedIn()
	err = s.startFollowing()
	s.betweenCommands = err == nil
	return err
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
