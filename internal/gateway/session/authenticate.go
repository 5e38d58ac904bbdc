package session

import (
	"crypto/subtle"
	"os"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/backend"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
)

// maxRounds limits the server's messages in one login.
const maxRounds = 32

// answer is what the client has last said in a login, and to what.
type answer struct {
	plugin      string
	nonce, data []byte
}

// empty reports whether the client has no password, or is waiting for the server to name a plugin.
func (a answer) empty() bool { return len(a.data) == 0 || string(a.data) == "\x00" }

// authenticate relays a login to its end, and learns the password on the way if it can.
//
// It steps in only once the client has answered with caching_sha2_password, over a connection that can carry a password.
// Any such client must expect to be asked for the password itself. The gateway asks, and then plays the client's part.
func (s *Session) authenticate(last answer) error {
	server := s.server.Load()
	var prover *wire.Prover
	clear(s.identity.password)
	for range maxRounds {
		message, err := s.receiveInLogin()
		if err != nil {
			return err
		}
		switch message[0] {
		case wire.HeaderError:
			return s.refuse(wire.ParseError(message))
		case wire.HeaderOK:
			return s.admit(message, prover, last)
		}
		if prover == nil && s.mayAskForPassword(last, message) {
			if prover, err = s.askForPassword(last, string(message) == wire.CacheHit); err != nil {
				return err
			}
		}
		if prover != nil {
			answered, err := prover.Answer(server.Conn.Conn, message)
			if err != nil {
				return err
			}
			if answered {
				continue
			}
			prover = nil // A second factor follows, which the gateway could not repeat.
		}
		if last, err = s.relayRound(message); err != nil {
			return err
		}
	}
	return s.refuseLogin(errors.Errorf("the login has more than %d rounds", maxRounds))
}

func (s *Session) receiveInLogin() ([]byte, error) {
	server := s.server.Load()
	err := server.Flush()
	var message []byte
	if err == nil {
		message, err = server.Receive(wire.MaxLoginSize)
	}
	if err == nil && len(message) == 0 {
		err = wire.ErrMalformed
	}
	if err != nil {
		return nil, s.refuse(gatewayError(errBadHandshake, connectionError, "cannot log in to %s: %v", server.link.Member.Pod, err))
	}
	return message, nil
}

func (s *Session) canCarryPassword() bool {
	route := s.host.Members.View().Route(s.server.Load().link.Member)
	return s.identity.tlsVersion != 0 || route != nil && route.Settings.RSALogin
}

func (s *Session) mayAskForPassword(last answer, message []byte) bool {
	plugin, _, _ := wire.ParsePluginSwitch(message)
	wantsPassword := string(message) == wire.CacheHit || string(message) == wire.PasswordWanted || plugin == wire.Native || plugin == wire.SHA256
	return wantsPassword && last.plugin == wire.CachingSHA2 && !last.empty() && s.canCarryPassword()
}

// askForPassword returns a prover with the client's password. accepted is true if the server has been content with the
// client's answer, and will not see the password. The gateway then checks that the two belong together.
func (s *Session) askForPassword(last answer, accepted bool) (*wire.Prover, error) {
	password, err := s.readPassword(last.nonce)
	if err != nil {
		return nil, s.refuseLogin(err)
	}
	if accepted && subtle.ConstantTimeCompare(password.CachingSHA2Answer(last.nonce), last.data) != 1 {
		return nil, s.refuse(gatewayError(errAccessDenied, "28000", "Access denied: the password is not the one that the login began with"))
	}
	return &wire.Prover{Password: password, Nonce: last.nonce, Secure: s.identity.tlsVersion != 0}, nil
}

func (s *Session) readPassword(nonce []byte) (wire.Password, error) {
	payload, err := s.askClient([]byte(wire.PasswordWanted))
	if err != nil || s.identity.tlsVersion != 0 {
		return wire.ParsePassword(payload), err
	}
	if string(payload) != wire.PublicKeyWanted {
		return nil, errors.New("with spec.gateway.rsaLogin, a client without TLS must fetch the gateway's public key")
	}
	key, err := s.host.RSAKey()
	if err != nil {
		return nil, err
	}
	if payload, err = wire.EncodePublicKey(key); err != nil {
		return nil, err
	}
	if payload, err = s.askClient(payload); err != nil {
		return nil, err
	}
	return wire.DecryptPassword(payload, nonce, key)
}

func (s *Session) askClient(message []byte) ([]byte, error) {
	if err := s.client.Say(message); err != nil {
		return nil, err
	}
	return s.client.Receive(wire.MaxLoginSize)
}

// relayRound passes a server's message to the client, and any answer back.
func (s *Session) relayRound(message []byte) (last answer, err error) {
	last.plugin, last.nonce, _ = wire.ParsePluginSwitch(message)
	cacheHit := string(message) == wire.CacheHit
	if err := s.client.Say(message); err != nil || cacheHit {
		return last, err
	}
	if last.plugin == "" && s.serverSpeaksNext() {
		return last, nil
	}
	payload, err := s.client.Receive(wire.MaxLoginSize)
	if err != nil {
		return last, s.refuseLogin(err)
	}
	last.data = append(last.data, payload...)
	return last, s.server.Load().Say(payload)
}

// serverSpeaksNext waits to see whose turn it is. Only a plugin knows which of its messages have an answer.
func (s *Session) serverSpeaksNext() bool {
	const clientTurn, serverTurn = 20 * time.Millisecond, time.Millisecond
	server, deadline := s.server.Load(), s.loginDeadline
	defer func() {
		_ = s.socket.SetReadDeadline(deadline)
		server.Limit(backend.CallTimeout)
	}()
	for time.Now().Before(deadline) {
		_ = s.socket.SetReadDeadline(time.Now().Add(clientTurn))
		if !errors.Is(s.client.Await(), os.ErrDeadlineExceeded) {
			return false
		}
		server.Limit(serverTurn)
		if !errors.Is(server.Await(), os.ErrDeadlineExceeded) {
			return true
		}
	}
	return false
}

// admit tells the client that it is in.
func (s *Session) admit(message []byte, prover *wire.Prover, last answer) error {
	s.identity.password = nil
	switch noPassword := last.empty() && (last.plugin == wire.CachingSHA2 || last.plugin == wire.Native); {
	case prover != nil:
		s.identity.password = prover.Password
	case noPassword:
	case s.canCarryPassword():
		s.state.PinFor(protocol.PinAuthPlugin)
	default:
		s.state.PinFor(protocol.PinNoTLS)
	}
	server := s.server.Load()
	ok, err := wire.ParseOK(message, server.Capabilities)
	if err != nil {
		return err
	}
	// The trackers are still as the client expects them.
	tracks := s.identity.login.Capabilities.Has(wire.SessionTrack)
	err = s.client.Say(ok.Append(nil, func(wire.Change) bool { return tracks }))
	_ = s.socket.SetDeadline(time.Time{})
	server.Unlimit()
	return err
}
