package gateway_test

import (
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/testkit"
)

// client speaks the protocol itself, to send what Go's driver cannot, and to see every byte of a reply. It frames its
// messages with no help from the code under test.
type client struct {
	socket       net.Conn
	capabilities wire.Capabilities
	greeting     wire.Greeting
	sequence     byte
	// file is what it sends for LOAD DATA LOCAL.
	file []byte
}

const (
	// The flags are LONG_PASSWORD, LOCAL_FILES, TRANSACTIONS, MULTI_RESULTS and PS_MULTI_RESULTS.
	classic = 1 | 1<<7 | 1<<13 | 1<<17 | 1<<18 | wire.Protocol41 | wire.SecureConnection | wire.PluginAuth | wire.ConnectWithDB |
		wire.MultiStatements | wire.TLS
	modern = classic | wire.DeprecateEOF | wire.SessionTrack | wire.QueryAttributes | wire.LongAuthData | wire.ConnectAttrs
)

// dial returns after the first message, which is the greeting or an error.
func dial(t *testing.T, address string) (*client, []byte) {
	t.Helper()
	c := &client{socket: testkit.Must(new(net.Dialer).DialContext(t.Context(), "tcp", address))(t)}
	t.Cleanup(func() { _ = c.socket.Close() })
	first := testkit.Must(c.read())(t)
	c.greeting, _ = wire.ParseGreeting(first)
	return c, first
}

func connect(t *testing.T, address string, capabilities wire.Capabilities) *client {
	t.Helper()
	c, _ := dial(t, address)
	c.capabilities = capabilities
	c.startTLS(t)
	testkit.Check(t, c.write(c.login("app", appPassword).Encode()))
	testkit.Check(t, c.authenticate(appPassword))
	return c
}

func (c *client) startTLS(t *testing.T) {
	testkit.Check(t, c.write(c.login("", "").TLSRequest()))
	c.socket = tls.Client(c.socket, &tls.Config{InsecureSkipVerify: true})
}

func (c *client) login(user, password string) wire.Login {
	return wire.Login{
		Capabilities: c.capabilities, MaxPacket: 1 << 30, Collation: 45, User: user, Schema: "app",
		Plugin: wire.CachingSHA2, Answer: wire.Password(password).CachingSHA2Answer(c.greeting.Nonce),
	}
}

func (c *client) authenticate(password string) error {
	for {
		message, err := c.read()
		_, nonce, switches := wire.ParsePluginSwitch(message)
		switch {
		case err != nil || message[0] == wire.HeaderOK:
			return err
		case message[0] == wire.HeaderError:
			return wire.ParseError(message)
		case switches:
			err = c.write(wire.Password(password).CachingSHA2Answer(nonce))
		case string(message) == wire.PasswordWanted:
			err = c.write([]byte(password + "\x00"))
		}
		if err != nil {
			return err
		}
	}
}

func (c *client) write(payload []byte) error {
	_ = c.socket.SetDeadline(time.Now().Add(waitTimeout))
	for {
		size := min(len(payload), wire.MaxPayload)
		header := binary.LittleEndian.AppendUint32(nil, uint32(size)|uint32(c.sequence)<<24)
		c.sequence++
		if _, err := c.socket.Write(append(header, payload[:size]...)); err != nil || size < wire.MaxPayload {
			return err
		}
		payload = payload[size:]
	}
}

func (c *client) read() ([]byte, error) {
	_ = c.socket.SetDeadline(time.Now().Add(waitTimeout))
	var message bytes.Buffer
	for {
		var header [4]byte
		if _, err := io.ReadFull(c.socket, header[:]); err != nil {
			return nil, err
		}
		if header[3] != c.sequence {
			return nil, errOutOfOrder
		}
		c.sequence++
		size := int64(binary.LittleEndian.Uint32(header[:]) & wire.MaxPayload)
		if _, err := io.CopyN(&message, c.socket, size); err != nil || size < wire.MaxPayload {
			return message.Bytes(), err
		}
	}
}

var errOutOfOrder = &wire.Error{Message: "packets out of order"}

func (c *client) send(command []byte) error {
	c.sequence = 0
	return c.write(command)
}

// reply holds the messages that answer one command.
type reply struct {
	messages [][]byte
	// status is that of the last OK, and failure is set if an error came in its place.
	status  wire.Status
	failure *wire.Error
}

func (c *client) query(sql string) (reply, error) { return c.do(wire.EncodeQuery(sql, c.capabilities)) }

// do sends a command, and reads all of its reply.
func (c *client) do(command []byte) (r reply, err error) {
	if err := c.send(command); err != nil || command[0] == wire.ComCloseStatement || command[0] == wire.ComSendLongData {
		return r, err
	}
	return c.receive(command[0])
}

func (c *client) receive(command byte) (r reply, err error) {
	next := func() []byte {
		message, readErr := c.read()
		if err == nil && readErr != nil {
			err = readErr
		}
		if err != nil {
			return []byte{wire.HeaderError}
		}
		r.messages = append(r.messages, message)
		return message
	}
	for r.status = wire.MoreResults; r.status.Has(wire.MoreResults); {
		end := c.readResult(command, next)
		if end[0] == wire.HeaderError {
			r.failure = wire.ParseError(end)
			break
		}
		if command == wire.ComPrepare {
			r.status = 0
			break
		}
		ok, _ := wire.ParseOK(end, c.capabilities)
		r.status = ok.Status
		// mysqld reports some changes of a transaction although that tracker is off. The gateway does not. And
		// after a classic EOF, it reports late that it has entered a schema and left it, which the gateway may have taken.
		if ok.Status.Has(wire.StateChanged) {
			r.messages[len(r.messages)-1] = ok.Append(nil, func(change wire.Change) bool {
				return change.Tracker != wire.TrackTransaction && (change.Tracker != wire.TrackSchema || c.capabilities.Has(wire.DeprecateEOF))
			})
		}
	}
	return r, err
}

// readResult returns the message that ends a result.
func (c *client) readResult(command byte, next func() []byte) []byte {
	untilEnd := func() []byte {
		for {
			if message := next(); message[0] == wire.HeaderError || message[0] == wire.HeaderEOF && len(message) < wire.MaxPayload {
				return message
			}
		}
	}
	if command == wire.ComFetch {
		return untilEnd()
	}
	first, hasEOF := next(), !c.capabilities.Has(wire.DeprecateEOF)
	switch {
	case first[0] == wire.HeaderOK && command == wire.ComPrepare:
		for _, count := range []uint16{binary.LittleEndian.Uint16(first[7:]), binary.LittleEndian.Uint16(first[5:])} {
			if hasEOF && count > 0 {
				count++
			}
			for range count {
				next()
			}
		}
		return first
	case first[0] == wire.HeaderOK || first[0] == wire.HeaderError || first[0] == wire.HeaderEOF:
		return first
	case first[0] == wire.HeaderLocalFile:
		_, _ = c.write(c.file), c.write(nil) // the next read fails too
		return next()
	}
	end := untilEnd()
	if ok, _ := wire.ParseOK(end, c.capabilities); hasEOF && end[0] == wire.HeaderEOF && !ok.Status.Has(wire.CursorExists) {
		return untilEnd()
	}
	return end
}

// value returns the one value of a query.
func (c *client) value(t *testing.T, sql string) string {
	t.Helper()
	r := testkit.Must(c.query(sql))(t)
	if r.failure != nil {
		t.Fatalf("%s: %v", sql, r.failure)
	}
	return testkit.Must(wire.ParseRow(r.messages[len(r.messages)-2]))(t)[0]
}

func (c *client) exec(t *testing.T, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		if r := testkit.Must(c.query(sql))(t); r.failure != nil {
			t.Fatalf("%s: %v", sql, r.failure)
		}
	}
}

// expectClosed sends a statement, and fails unless the session ends with no answer.
func (c *client) expectClosed(t *testing.T, sql string) {
	t.Helper()
	if r, err := c.query(sql); err == nil || len(r.messages) > 0 || isTimeout(err) {
		t.Fatalf("%s: the session should be closed, and answers %q (%v)", sql, r.messages, err)
	}
}

func isTimeout(err error) bool {
	timeout, ok := err.(net.Error) //nolint:errorlint // The socket's errors are not wrapped.
	return ok && timeout.Timeout()
}

func onStatement(command byte, id uint32, rest ...byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte{command}, id), rest...)
}

// parameter is a value for a prepared statement. With no value, it has been sent as long data.
type parameter struct {
	kind  byte
	value []byte
}

func integer(n int) parameter {
	return parameter{kind: 8, value: binary.LittleEndian.AppendUint64(nil, uint64(n))}
}

func text(s string) parameter {
	return parameter{kind: 0xfd, value: append(binary.LittleEndian.AppendUint64([]byte{0xfe}, uint64(len(s))), s...)}
}

func (c *client) execution(id uint32, cursor, withTypes bool, parameters ...parameter) []byte {
	command := onStatement(wire.ComExecute, id, 0, 1, 0, 0, 0)
	if cursor {
		command[wire.StatementIDEnd] = 1
	}
	if len(parameters) == 0 {
		return command
	}
	if c.capabilities.Has(wire.QueryAttributes) {
		command = append(command, byte(len(parameters)))
	}
	command = append(command, 0, 0) // none is NULL, and no types follow
	if withTypes {
		command[len(command)-1] = 1
		for _, p := range parameters {
			command = append(command, p.kind, 0)
			if c.capabilities.Has(wire.QueryAttributes) {
				command = append(command, 0) // it has no name
			}
		}
	}
	for _, p := range parameters {
		command = append(command, p.value...)
	}
	return command
}
