// Package relay stands between a source and the mysqld of a standby's leader, or of a read replica. To that mysqld it is a
// source like any other, on loopback.
//
// MySQL's own receiver cannot do three things that the relay does. It passes a transaction on only once the source has
// committed it (protocol.Gate), it leaves out what concerns the source's own accounts and tables (upstream.Filter), and it
// can read an archive.
//
// A [Port] lasts as long as the agent, and answers mysqld. A [Relay] lasts as long as its source's settings stay the same.
// fromserver.go and fromarchive.go hold the two kinds of source.
package relay

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/binary"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
)

const (
	loginTimeout = 10 * time.Second
	// maxCommandBytes has room for a request that lists many GTIDs.
	maxCommandBytes = 4 << 20
	capabilities    = wire.Protocol41 | wire.SecureConnection | wire.PluginAuth | wire.LongAuthData
	// sourceUUID is what the relay calls itself. mysqld only checks that it is not its own.
	sourceUUID = "72656c61-7900-4000-8000-000000000000"
)

// Port is where mysqld connects. It asks for a password, because the pod's other containers share its loopback.
type Port struct {
	mysql.Relay
	current atomic.Pointer[Relay]
}

// Listen opens the port until the context ends. A port of zero picks a free one.
func Listen(ctx context.Context, port int) (*Port, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, errors.Wrap(err, "listening for mysqld")
	}
	p := &Port{Relay: mysql.Relay{Port: listener.Addr().(*net.TCPAddr).Port, Password: password.New()}}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for ctx.Err() == nil {
			if socket, err := listener.Accept(); err == nil {
				go p.serve(socket)
			} else {
				time.Sleep(time.Second)
			}
		}
	}()
	return p, nil
}

// serve reports no error. mysqld logs what went wrong on its side, and connects again.
func (p *Port) serve(socket net.Conn) {
	defer socket.Close()
	conn := wire.NewConn(socket)
	if socket.SetDeadline(time.Now().Add(loginTimeout)) != nil || p.logIn(conn) != nil || answerUntilDump(conn) != nil || socket.SetDeadline(time.Time{}) != nil {
		return
	}
	feed, err := binlog.NewFeed(eventSink{conn})
	if err != nil {
		return
	}
	// mysqld sends nothing more, so a read ends when it has gone.
	session, end := context.WithCancel(context.Background())
	defer end()
	go func() {
		_, _ = socket.Read(make([]byte, 1))
		end()
	}()
	go keepAlive(session, feed)
	// mysqld would log an error each second if it were turned away while there is no relay.
	for wait := time.Duration(0); ; wait = 20 * time.Millisecond {
		select {
		case <-session.Done():
			return
		case <-time.After(wait):
		}
		if relay := p.current.Load(); relay != nil && relay.ctx.Err() == nil && relay.serve(session, feed, func() { _ = socket.Close() }) {
			return
		}
	}
}

func keepAlive(session context.Context, feed *binlog.Feed) {
	for {
		select {
		case <-session.Done():
			return
		case <-time.After(time.Second):
			if feed.Heartbeat() != nil {
				return
			}
		}
	}
}

// eventSink sends each event as a message, after the byte that marks it as one.
type eventSink struct{ *wire.Conn }

func (s eventSink) Send(size int64, event io.Reader) error {
	return s.QueueFrom(1+size, io.MultiReader(bytes.NewReader([]byte{wire.HeaderOK}), event))
}

func (p *Port) logIn(conn *wire.Conn) error {
	nonce := []byte(password.New()[:wire.NonceSize])
	if err := conn.Say(wire.NewGreeting("8.0.32-risso-relay", capabilities, nonce)); err != nil {
		return err
	}
	payload, err := conn.Receive(wire.MaxLoginSize)
	if err != nil {
		return err
	}
	login, err := wire.ParseLogin(payload, capabilities)
	if err != nil {
		return err
	}
	if subtle.ConstantTimeCompare(login.Answer, wire.Password(p.Password).CachingSHA2Answer(nonce)) != 1 {
		refusal := &wire.Error{Code: 1045, State: "28000", Message: "Access denied"}
		_ = conn.Say(refusal.Encode())
		return refusal
	}
	if err := conn.Queue([]byte(wire.CacheHit)); err != nil {
		return err
	}
	return conn.Say(plainOK)
}

var plainOK, endOfRows = []byte{wire.HeaderOK, 0, 0, 0, 0, 0, 0}, []byte{wire.HeaderEOF, 0, 0, 0, 0}

// answerUntilDump answers the few questions that a receiver asks of its source. It ignores the set in the final request,
// since the relay asks mysqld itself what it holds.
func answerUntilDump(conn *wire.Conn) error {
	for {
		command, err := conn.Receive(maxCommandBytes)
		switch {
		case err != nil:
			return err
		case len(command) == 0 || command[0] == wire.ComQuit:
			return io.EOF
		case command[0] == wire.ComBinlogDumpGTID:
			return nil
		case command[0] == wire.ComQuery && bytes.HasPrefix(command[1:], []byte("SELECT")):
			err = answer(conn, strings.ToLower(string(command[1:])))
		default:
			err = conn.Say(plainOK)
		}
		if err != nil {
			return err
		}
	}
}

func answer(conn *wire.Conn, query string) error {
	for subject, value := range map[string]string{
		"unix_timestamp": strconv.FormatInt(time.Now().Unix(), 10), "server_id": strconv.Itoa(binlog.FeedServerID),
		"binlog_checksum": "CRC32", "gtid_mode": "ON", "server_uuid": sourceUUID,
	} {
		if strings.Contains(query, subject) {
			return sendValue(conn, value)
		}
	}
	return conn.Say((&wire.Error{Code: 1193, State: "HY000", Message: "Unknown system variable"}).Encode())
}

func sendValue(conn *wire.Conn, value string) error {
	const fixedFields, utf8, text = 0x0c, 33, 0xfd
	column := binary.LittleEndian.AppendUint32(append([]byte("\x03def\x00\x00\x00\x01v\x00"), fixedFields, utf8, 0), uint32(len(value)))
	for _, message := range [][]byte{{1}, append(column, text, 0, 0, 0, 0, 0), endOfRows, append([]byte{byte(len(value))}, value...), endOfRows} {
		if err := conn.Queue(message); err != nil {
			return err
		}
	}
	return conn.Flush()
}
