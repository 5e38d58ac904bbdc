package wire

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/x509"
	"encoding/pem"

	"github.com/pkg/errors"
)

// The plugins that need nothing but a password.
const (
	CachingSHA2 = "caching_sha2_password"
	SHA256      = "sha256_password"
	Native      = "mysql_native_password"
)

// The fixed messages of caching_sha2_password. The server first checks the client's answer against a cache. Failing
// that, it asks for the password itself, which a client sends as it is over TLS, and otherwise encrypts with RSA.
const (
	CacheHit         = "\x01\x03"
	PasswordWanted   = "\x01\x04"
	PublicKeyWanted  = "\x02"
	sha256KeyRequest = "\x01"
)

// Password is a client's password. It prints as a placeholder, so that no log can show it by accident.
type Password []byte

func (Password) String() string { return "(a password)" }

// CachingSHA2Answer proves to a server that has cached the password's hash that the client knows the password.
func (p Password) CachingSHA2Answer(nonce []byte) []byte {
	if len(p) == 0 {
		return nil
	}
	once := sha256.Sum256(p)
	twice := sha256.Sum256(once[:])
	mask := sha256.Sum256(append(twice[:], nonce...))
	subtle.XORBytes(once[:], once[:], mask[:])
	return once[:]
}

func (p Password) nativeAnswer(nonce []byte) []byte {
	if len(p) == 0 {
		return nil
	}
	once := sha1.Sum(p)
	twice := sha1.Sum(once[:])
	mask := sha1.Sum(append(bytes.Clone(nonce), twice[:]...))
	subtle.XORBytes(once[:], once[:], mask[:])
	return once[:]
}

func (p Password) plain() []byte { return append(bytes.Clone(p), 0) }

// ParsePassword reads a password that was sent as it is.
func ParsePassword(payload []byte) Password {
	return bytes.Clone(bytes.TrimSuffix(payload, []byte{0}))
}

// maskWith hides or uncovers text with a nonce, which keeps an encrypted password from being used twice.
func maskWith(nonce, text []byte) []byte {
	for i := 0; i < len(text) && len(nonce) > 0; i++ {
		text[i] ^= nonce[i%len(nonce)]
	}
	return text
}

func (p Password) encrypted(nonce, publicKey []byte) ([]byte, error) {
	block, _ := pem.Decode(publicKey)
	if block == nil {
		return nil, errors.New("the server's public key is not PEM")
	}
	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	key, isRSA := parsed.(*rsa.PublicKey)
	if err != nil || !isRSA {
		return nil, errors.New("the server's public key is not an RSA key")
	}
	encrypted, err := rsa.EncryptOAEP(sha1.New(), rand.Reader, key, maskWith(nonce, p.plain()), nil)
	return encrypted, errors.Wrap(err, "encrypting the password")
}

// DecryptPassword reads a password that a client has encrypted for this key.
func DecryptPassword(payload, nonce []byte, key *rsa.PrivateKey) (Password, error) {
	masked, err := rsa.DecryptOAEP(sha1.New(), nil, key, payload, nil)
	return ParsePassword(maskWith(nonce, masked)), errors.Wrap(err, "decrypting the password")
}

// EncodePublicKey returns the answer to PublicKeyWanted.
func EncodePublicKey(key *rsa.PrivateKey) ([]byte, error) {
	der, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	return append([]byte{HeaderMoreData}, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})...), errors.WithStack(err)
}

// Prover plays the client's part in a login, with a password.
type Prover struct {
	Password Password
	// Nonce is the server's newest.
	Nonce []byte
	// Secure is true over TLS.
	Secure bool

	awaitsKey bool
}

// Answer queues and sends the answer to a server's message, if that needs one. It returns false for a message that it
// has no part in: the outcome of the login, or the request of a plugin that needs more than a password.
func (p *Prover) Answer(server *Conn, message []byte) (bool, error) {
	plugin, nonce, switches := ParsePluginSwitch(message)
	if switches {
		p.Nonce = nonce
	}
	switch {
	case plugin == CachingSHA2:
		return true, server.Say(p.Password.CachingSHA2Answer(p.Nonce))
	case plugin == Native:
		return true, server.Say(p.Password.nativeAnswer(p.Nonce))
	case plugin == SHA256:
		return true, p.sendPassword(server, sha256KeyRequest)
	case string(message) == CacheHit:
		return true, nil
	case string(message) == PasswordWanted:
		return true, p.sendPassword(server, PublicKeyWanted)
	case p.awaitsKey && len(message) > 0 && message[0] == HeaderMoreData:
		p.awaitsKey = false
		encrypted, err := p.Password.encrypted(p.Nonce, message[1:])
		if err != nil {
			return true, err
		}
		return true, server.Say(encrypted)
	default:
		return false, nil
	}
}

func (p *Prover) sendPassword(server *Conn, keyRequest string) error {
	if p.Secure || len(p.Password) == 0 {
		return server.Say(p.Password.plain())
	}
	p.awaitsKey = true
	return server.Say([]byte(keyRequest))
}
