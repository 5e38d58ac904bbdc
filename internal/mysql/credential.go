package mysql

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/go-crypt/x/crypt"
	"github.com/pkg/errors"
)

// login is one row of mysql.user.
type login struct {
	user, host     string
	plugin, hash   string
	pluginLoaded   bool
	tlsType        string
	maxConnections int
}

func (l login) account() string { return identifier(l.user) + "@" + identifier(l.host) }

// logins returns the accounts of one name.
func (c *Client) logins(ctx context.Context, user string) ([]login, error) {
	return query(ctx, c, func(l *login) []any {
		return []any{&l.user, &l.host, &l.plugin, &l.hash, &l.tlsType, &l.maxConnections, &l.pluginLoaded}
	}, `SELECT user, host, plugin, CAST(IFNULL(authentication_string, '') AS BINARY), ssl_type, max_user_connections,
		CAST(plugin AS BINARY) IN (SELECT CAST(plugin_name AS BINARY) FROM information_schema.plugins WHERE plugin_status = 'ACTIVE')
		FROM mysql.user WHERE user = ?`, user)
}

func findLogin(logins []login, host string) (login, bool) {
	for _, l := range logins {
		if l.host == host {
			return l, true
		}
	}
	return login{}, false
}

// takesPassword is false for a plugin that is gone, or that asks something else, such as the socket's owner.
func (l login) takesPassword() bool {
	return l.pluginLoaded && (l.plugin == "caching_sha2_password" || l.plugin == "mysql_native_password" || l.plugin == "sha256_password")
}

// identify returns the clause that sets a password. A user's account keeps the plugin that my.cnf chose, which old
// clients may need, for as long as that works.
func (l login) identify() string {
	if isSystemAccount(l.user) || !l.takesPassword() {
		return identifiedBy
	}
	return "IDENTIFIED BY"
}

// knownHashes remembers which password gave a hash. That spares thousands of rounds at each check, and covers the
// formats that hashMatches does not know.
type knownHashes struct {
	lock      sync.Mutex
	passwords map[string]string
}

func (k *knownHashes) add(hash, password string) {
	const limit = 16 << 10
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.passwords == nil || len(k.passwords) >= limit {
		k.passwords = map[string]string{}
	}
	k.passwords[hash] = password
}

func (k *knownHashes) has(hash, password string) bool {
	k.lock.Lock()
	defer k.lock.Unlock()
	known, ok := k.passwords[hash]
	return ok && known == password
}

// hasPassword reads the hash instead of logging in. A login would have to come from the account's host, and one that
// failed would count against the account.
func (c *Client) hasPassword(l login, password string) bool {
	if !l.takesPassword() || !c.hashes.has(l.hash, password) && !hashMatches(l.hash, password) {
		return false
	}
	c.hashes.add(l.hash, password)
	return true
}

// notePassword must follow each statement that sets one.
func (c *Client) notePassword(ctx context.Context, user, host, password string) error {
	logins, err := c.logins(ctx, user)
	if l, ok := findLogin(logins, host); ok && !strings.HasPrefix(l.hash, sha2Prefix) && !strings.HasPrefix(l.hash, nativePrefix) {
		c.hashes.add(l.hash, password)
	}
	return errors.Wrap(err, "reading the account back")
}

const sha2Prefix, nativePrefix = "$A$", "*"

func hashMatches(hash, password string) bool {
	if digits, ok := strings.CutPrefix(hash, nativePrefix); ok {
		once := sha1.Sum([]byte(password))
		return digits == fmt.Sprintf("%X", sha1.Sum(once[:]))
	}
	// The prefix, the thousands of rounds in three hex digits, $, the salt, and then SHA-crypt's digest.
	const saltLength = 20
	rest, isSHA2 := strings.CutPrefix(hash, sha2Prefix)
	rounds, rest, _ := strings.Cut(rest, "$")
	thousands, err := strconv.ParseUint(rounds, 16, 12)
	return isSHA2 && err == nil && len(rest) > saltLength &&
		rest[saltLength:] == string(crypt.KeySHACrypt(sha256.New, []byte(password), []byte(rest[:saltLength]), int(thousands)*1000))
}
