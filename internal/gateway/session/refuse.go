package session

import (
	"fmt"
	"io"
	"net"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
)

// The numbers of MySQL's errors that the gateway sends or acts on.
const (
	errTooManyConnections = 1040
	errBadHandshake       = 1043
	errAccessDenied       = 1045
	errServerShutdown     = 1053
	errPacketTooLarge     = 1153
	errPacketsOutOfOrder  = 1156
	errReadTimeout        = 1159
	errTooManyForUser     = 1203
	errUserLimitReached   = 1226
	errOfflineMode        = 3032
	errIdleTimeout        = 4031
)

// connectionError is the SQLSTATE by which a pool knows to discard a connection.
const connectionError = "08S01"

func gatewayError(code uint16, state, format string, arguments ...any) *wire.Error {
	return &wire.Error{Code: code, State: state, Message: "Risso's gateway: " + fmt.Sprintf(format, arguments...)}
}

// TurnAway tells a client that has just connected which limit keeps it out, and closes the connection.
func TurnAway(socket *net.TCPConn, limit string) {
	defer socket.Close()
	_ = socket.SetDeadline(time.Now().Add(time.Second))
	_ = wire.NewConn(socket).Say(gatewayError(errTooManyConnections, "", "Too many connections: %s", limit).Encode())
}

// refuse sends the client a last error, and returns it.
func (s *Session) refuse(err *wire.Error) error {
	// Closing a socket with unread input resets the connection, and the client would lose the error.
	const lingerTime, lingerBytes = time.Second, 1 << 20
	_ = s.socket.SetDeadline(time.Now().Add(lingerTime))
	if s.client.Say(err.Encode()) == nil && s.socket.CloseWrite() == nil {
		_, _ = io.CopyN(io.Discard, s.socket, lingerBytes)
	}
	return err
}

// refuseLogin explains why a login has failed on the client's side of the gateway.
func (s *Session) refuseLogin(err error) error {
	var timeout net.Error
	switch {
	case errors.Is(err, io.EOF) || s.ctx.Err() != nil:
		return err
	case errors.Is(err, wire.ErrTooLarge):
		s.host.Metrics.Refused(metrics.LimitLoginSize)
		return s.refuse(gatewayError(errPacketTooLarge, connectionError, "a packet of the login is over the limit of %d KiB", wire.MaxLoginSize>>10))
	case errors.As(err, &timeout) && timeout.Timeout():
		s.host.Metrics.Refused(metrics.LimitLoginTime)
		return s.refuse(gatewayError(errReadTimeout, connectionError, "the login took longer than the limit of %s", s.host.Limits.Login))
	default:
		return s.refuse(gatewayError(errBadHandshake, connectionError, "Bad handshake: %v", err))
	}
}
