package wire

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/pkg/errors"
)

const (
	protocolVersion = 10
	// NonceSize is the length of the text that a client proves its password against.
	NonceSize = 20
	// tlsRequestSize is the size of the fixed part of a login, which a client sends alone to ask for TLS.
	tlsRequestSize = 32
	// MaxLoginSize has room for the 64 KiB of attributes that MySQL accepts, and for a Kerberos ticket.
	MaxLoginSize = 96 << 10
)

// Greeting is the server's first message.
type Greeting struct {
	Version      string
	ID           uint32
	Capabilities Capabilities
	Nonce        []byte

	raw []byte
}

// ParseGreeting reads a greeting, and keeps no reference to it.
func ParseGreeting(payload []byte) (Greeting, error) {
	g := Greeting{raw: bytes.Clone(payload)}
	f := fields{rest: payload}
	if f.number(1) != protocolVersion {
		return g, errors.New("the server does not speak MySQL's protocol 10")
	}
	g.Version, g.ID = f.terminated(), uint32(f.number(4))
	g.Nonce = append(g.Nonce, f.bytes(8)...)
	f.bytes(1)
	g.Capabilities = Capabilities(f.number(2))
	f.bytes(3) // the collation and the status
	g.Capabilities |= Capabilities(f.number(2)) << 16
	f.bytes(11) // the nonce's length, and filler
	g.Nonce = append(g.Nonce, f.bytes(NonceSize-8)...)
	return g, f.err()
}

// Encode returns the greeting as it came, but for changes to its ID and capabilities.
func (g Greeting) Encode() []byte {
	payload := bytes.Clone(g.raw)
	id := payload[1+len(g.Version)+1:]
	binary.LittleEndian.PutUint32(id, g.ID)
	binary.LittleEndian.PutUint16(id[13:], uint16(g.Capabilities))
	binary.LittleEndian.PutUint16(id[18:], uint16(g.Capabilities>>16))
	return payload
}

// NewGreeting returns the greeting of a server that takes caching_sha2_password.
func NewGreeting(version string, capabilities Capabilities, nonce []byte) []byte {
	const connectionID, utf8mb4 = 1, 45
	payload := binary.LittleEndian.AppendUint32(appendTerminated([]byte{protocolVersion}, version), connectionID)
	payload = binary.LittleEndian.AppendUint16(appendTerminated(payload, string(nonce[:8])), uint16(capabilities))
	payload = binary.LittleEndian.AppendUint16(append(payload, utf8mb4, 0, 0), uint16(capabilities>>16))
	payload = append(append(payload, NonceSize+1), make([]byte, 10)...)
	return appendTerminated(appendTerminated(payload, string(nonce[8:])), CachingSHA2)
}

// Login is a client's answer to the greeting.
type Login struct {
	Capabilities Capabilities
	MaxPacket    uint32
	Collation    byte
	User, Schema string
	// Answer is what Plugin has made of the password and the nonce.
	Plugin string
	Answer []byte
	// Attributes holds pairs of names and values, as they were sent.
	Attributes string
}

// AsksForTLS reports whether a client's first message asks for TLS. The login then follows inside TLS.
func AsksForTLS(payload []byte) bool {
	return len(payload) >= tlsRequestSize && Capabilities(binary.LittleEndian.Uint32(payload)).Has(Protocol41|TLS)
}

// ParseLogin reads a login to a server that has offered these capabilities, and keeps no reference to it.
func ParseLogin(payload []byte, offered Capabilities) (Login, error) {
	f := fields{rest: payload}
	l := Login{Capabilities: Capabilities(f.number(4)), MaxPacket: uint32(f.number(4)), Collation: byte(f.number(1))}
	f.bytes(23)
	if !l.Capabilities.Has(Protocol41) {
		return l, errors.New("it is not a login of MySQL's protocol 4.1")
	}
	l.Capabilities &= offered
	l.User = f.terminated()
	if l.Capabilities.Has(LongAuthData) {
		l.Answer = bytes.Clone(f.counted())
	} else {
		l.Answer = bytes.Clone(f.bytes(f.number(1)))
	}
	if l.Capabilities.Has(ConnectWithDB) {
		l.Schema = f.terminated()
	}
	l.readTail(&f)
	return l, f.err()
}

func (l *Login) readTail(f *fields) {
	if l.Capabilities.Has(PluginAuth) {
		l.Plugin = f.terminated()
	}
	if l.Capabilities.Has(ConnectAttrs) && len(f.rest) > 0 {
		l.Attributes = string(f.counted())
	}
}

// ParseChangeUser reads the command that logs in again on the connection of this login.
func (l Login) ParseChangeUser(payload []byte) (Login, error) {
	f := fields{rest: payload}
	f.bytes(1)
	l.User = f.terminated()
	l.Answer = bytes.Clone(f.bytes(f.number(1)))
	l.Schema, l.Plugin, l.Attributes = f.terminated(), "", ""
	if len(f.rest) > 0 {
		// Only this command has room for a higher number. Those are collations of utf8mb4, whose default is 255.
		l.Collation = byte(min(f.number(2), math.MaxUint8))
	}
	l.readTail(&f)
	return l, f.err()
}

// WithAttribute puts an attribute in front of the client's, where mysqld does not cut it off.
func (l Login) WithAttribute(name, value string) Login {
	l.Capabilities |= ConnectAttrs
	l.Attributes = string(appendCounted(appendCounted(nil, name), value)) + l.Attributes
	return l
}

// TLSRequest returns the message that asks for TLS before this login.
func (l Login) TLSRequest() []byte {
	payload := binary.LittleEndian.AppendUint32(nil, uint32(l.Capabilities))
	payload = binary.LittleEndian.AppendUint32(payload, l.MaxPacket)
	return append(append(payload, l.Collation), make([]byte, 23)...)
}

// Encode returns the login as the answer to a greeting.
func (l Login) Encode() []byte {
	payload := appendTerminated(l.TLSRequest(), l.User)
	if l.Capabilities.Has(LongAuthData) {
		payload = appendCounted(payload, l.Answer)
	} else {
		payload = append(append(payload, byte(len(l.Answer))), l.Answer...)
	}
	if l.Capabilities.Has(ConnectWithDB) {
		payload = appendTerminated(payload, l.Schema)
	}
	// At this point mysqld reads a plugin's name, whether or not the client knows of plugins.
	return appendCounted(appendTerminated(payload, l.Plugin), l.Attributes)
}

// EncodeChangeUser returns the login as a command.
func (l Login) EncodeChangeUser() []byte {
	payload := appendTerminated([]byte{ComChangeUser}, l.User)
	payload = append(append(payload, byte(len(l.Answer))), l.Answer...)
	payload = append(appendTerminated(payload, l.Schema), l.Collation, 0)
	if l.Capabilities.Has(PluginAuth) {
		payload = appendTerminated(payload, l.Plugin)
	}
	return appendCounted(payload, l.Attributes)
}

// ParsePluginSwitch reads a server's request to answer a nonce with another plugin.
func ParsePluginSwitch(payload []byte) (plugin string, nonce []byte, ok bool) {
	f := fields{rest: payload}
	if f.number(1) != HeaderEOF {
		return "", nil, false
	}
	plugin = f.terminated()
	return plugin, bytes.Clone(f.rest[:min(len(f.rest), NonceSize)]), true
}
