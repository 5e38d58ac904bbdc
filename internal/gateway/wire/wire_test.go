package wire

import (
	"bytes"
	"io"
	"net"
	"reflect"
	"slices"
	"testing"
	"testing/iotest"

	"risso.dev/mysql-operator/internal/testkit"
)

// stream stands in for a socket.
type stream struct {
	net.Conn
	in  io.Reader
	out io.Writer
}

func (s stream) Read(to []byte) (int, error)    { return s.in.Read(to) }
func (s stream) Write(from []byte) (int, error) { return s.out.Write(from) }

// packets frames a message with no help from Conn.
func packets(message []byte) (framed []byte) {
	for sequence := byte(0); ; sequence++ {
		size := min(len(message), MaxPayload)
		framed = append(append(framed, byte(size), byte(size>>8), byte(size>>16), sequence), message[:size]...)
		if message = message[size:]; size < MaxPayload {
			return framed
		}
	}
}

func TestForwardMovesThePacketsBoundaries(t *testing.T) {
	for _, size := range []int{3, bufferSize, MaxPayload - 3, MaxPayload - 2, MaxPayload - 1, MaxPayload, MaxPayload + 1, 2*MaxPayload - 2} {
		message := bytes.Repeat([]byte("0123456"), size/7+1)[:size]
		var out, watched bytes.Buffer
		from, to := NewConn(stream{in: bytes.NewReader(packets(message))}), NewConn(stream{out: &out})
		testkit.Must(from.Next(nil))(t)
		testkit.Must(from.Peek(3))(t)
		testkit.Check(t, from.Forward(to, Edit{Skip: 3, Prefix: []byte("abcde"), Watch: func(part []byte) { watched.Write(part) }}))
		want := packets(slices.Concat([]byte("abcde"), message[3:]))
		if out.Len() >= len(want) {
			t.Errorf("%d bytes: the server could run it before the flush", size)
		}
		testkit.Check(t, to.Flush())
		if !bytes.Equal(out.Bytes(), want) || !bytes.Equal(watched.Bytes(), message[3:]) {
			t.Errorf("%d bytes: %d were sent, and %d watched", size, out.Len(), watched.Len())
		}
	}
}

// lagMeter is an output that notes how far it ever is behind an input.
type lagMeter struct {
	input         *bytes.Reader
	written, most int
}

func (m *lagMeter) Write(part []byte) (int, error) {
	m.most = max(m.most, int(m.input.Size())-m.input.Len()-m.written)
	m.written += len(part)
	return len(part), nil
}

func TestForwardHoldsNoMessage(t *testing.T) {
	meter := &lagMeter{input: bytes.NewReader(packets(make([]byte, 3*MaxPayload)))}
	from, to := NewConn(stream{in: meter.input}), NewConn(stream{out: meter})
	testkit.Must(from.Next(nil))(t)
	testkit.Check(t, from.Forward(to, Edit{}))
	testkit.Check(t, to.Flush())
	if meter.most > 2*bufferSize || meter.written != int(meter.input.Size()) {
		t.Errorf("it held %d bytes, and wrote %d", meter.most, meter.written)
	}
}

func TestQueryAttributesAreSkipped(t *testing.T) {
	// Three attributes: a BIGINT, a NULL and a string.
	const command = "\x03\x03\x01\x02\x01" + "\x08\x00\x01a" + "\xfe\x00\x01b" + "\xfe\x00\x01c" + "12345678" + "\x02hi" + "DO 1"
	if offset, err := QueryOffset([]byte(command), QueryAttributes); err != nil || command[offset:] != "DO 1" {
		t.Errorf("the SQL starts at %d (%v)", offset, err)
	}
}

// No message makes a parser panic, and what is parsed and encoded again parses the same.
func FuzzMessages(f *testing.F) {
	login := Login{Capabilities: Protocol41 | PluginAuth | ConnectWithDB | LongAuthData, User: "app", Schema: "db", Plugin: Native, Answer: []byte("x")}
	f.Add(login.WithAttribute("a", "b").Encode(), uint32(1<<32-1))
	f.Add(login.EncodeChangeUser(), uint32(PluginAuth))
	f.Add([]byte("\x0a8.4.2\x00\x01\x00\x00\x0012345678\x00\xff\xff\xff\x02\x00\xff\xdf\x15\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00123456789012\x00"), uint32(0))
	f.Add([]byte("\x00\x01\x02\x02\x40\x00\x00\x00\x0a\x00\x05\x01a\x02ON\x02\x011"), uint32(DeprecateEOF))
	f.Add([]byte("\x17\x01\x00\x00\x00\x00\x01\x00\x00\x00\x02\x00\x01\x08\x00\x00\xfd\x00\x00"), uint32(QueryAttributes))
	f.Add([]byte("\x03\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"), uint32(QueryAttributes))
	f.Fuzz(func(t *testing.T, payload []byte, flags uint32) {
		capabilities := Capabilities(flags)
		if login, err := ParseLogin(payload, capabilities|Protocol41|PluginAuth); err == nil && login.Capabilities.Has(PluginAuth) {
			if again, err := ParseLogin(login.Encode(), login.Capabilities); err != nil || !reflect.DeepEqual(login, again) {
				t.Errorf("%+v became %+v (%v)", login, again, err)
			}
		}
		if greeting, err := ParseGreeting(payload); err == nil && !bytes.Equal(greeting.Encode(), payload) {
			t.Errorf("the greeting became %q", greeting.Encode())
		}
		if ok, err := ParseOK(payload, capabilities); err == nil {
			again, err := ParseOK(ok.Append(nil, func(Change) bool { return true }), capabilities)
			if err != nil || again.InsertID != ok.InsertID || !bytes.Equal(again.Info, ok.Info) || !bytes.HasPrefix(ok.Changes, again.Changes) {
				t.Errorf("%+v became %+v (%v)", ok, again, err)
			}
		}
		if binding, err := ParseBinding(payload, int(flags&7), capabilities); err == nil && binding.Flag > 0 {
			binding.Bind(payload, []byte{8, 0})
		}
		if offset, err := QueryOffset(append([]byte{ComQuery}, payload...), capabilities); err == nil && offset > len(payload)+1 {
			t.Errorf("the SQL starts at %d", offset)
		}
		_, _ = Login{Capabilities: capabilities}.ParseChangeUser(payload)
		_, _ = ParsePrepared(payload, capabilities)
		_, _ = ParseRow(payload)
		_, _ = ParseError(payload), AsksForTLS(payload)
		prover := Prover{Password: Password("secret"), awaitsKey: flags&1 != 0}
		_, _ = prover.Answer(NewConn(stream{out: io.Discard}), payload)
	})
}

// Whatever arrives, and however it is cut, it is forwarded as it came or ends in an error. Compressed, it makes no panic,
// and whatever is sent arrives.
func FuzzPackets(f *testing.F) {
	f.Add(slices.Concat(packets([]byte("\x03DO 1")), packets(nil)), false)
	f.Add([]byte("\x05\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x0e"), true)
	f.Add(bytes.Repeat([]byte("\xff\xff\xff\x00"), 100), true)
	f.Fuzz(func(t *testing.T, input []byte, zstd bool) {
		var out bytes.Buffer
		from, to := NewConn(stream{in: iotest.HalfReader(bytes.NewReader(input))}), NewConn(stream{out: &out})
		for from.Await() == nil {
			message, err := from.Next(to)
			to.sequence = message.Sequence
			if err != nil || from.Forward(to, Edit{}) != nil {
				break
			}
		}
		if to.Flush() != nil || !bytes.HasPrefix(input, out.Bytes()) {
			t.Fatalf("it forwarded %q", out.Bytes())
		}

		compression := map[bool]Capabilities{false: Compress, true: CompressZstd}[zstd]
		compressed := func(s stream) *Conn {
			c := NewConn(s)
			c.Compress(compression)
			return c
		}
		_, _ = compressed(stream{in: bytes.NewReader(input)}).Receive(MaxLoginSize)
		out.Reset()
		testkit.Check(t, compressed(stream{out: &out}).Say(input))
		if got, err := compressed(stream{in: &out}).Receive(MaxPayload - 1); err != nil || !bytes.Equal(got, input) {
			t.Fatalf("%q arrived (%v)", got, err)
		}
	})
}
