package session

import (
	"io"
	"time"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
)

// relayBytes stops following the session, and copies bytes both ways until it ends.
func (s *Session) relayBytes(pin protocol.Pin) error {
	server := s.server.Load()
	server.Unlimit()
	s.state.PinFor(pin)
	s.showPin()
	s.unparkable.CompareAndSwap(nil, new(time.Now()))

	upstream := make(chan struct{})
	go func() {
		defer close(upstream)
		copyBytes(server.Conn.Conn, s.client)
		_ = server.Socket.CloseWrite()
	}()
	copyBytes(s.client, server.Conn.Conn)
	lost := s.host.Members.View().Advise(server.link) > advisesLogin
	server.Close()
	_ = s.socket.CloseRead()
	<-upstream
	if lost {
		return &closure{metrics.ClosedPinned, string(pin)}
	}
	return io.EOF
}

func copyBytes(to, from *wire.Conn) {
	for buffer := make([]byte, 16<<10); ; {
		n, err := from.Read(buffer)
		if n > 0 && to.Send(buffer[:n]) != nil || err != nil {
			return
		}
	}
}
