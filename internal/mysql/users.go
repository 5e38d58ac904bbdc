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

	"risso.dev/mysql-operator/internal/password"
)

// Users manages accounts and databases on the leader. Provision sets up the built-in ones, and an AccountReconciler
// those that MysqlUser and MysqlDatabase objects declare.
type Users struct {
	conn            *connection
	commits         *Commits
	outsideReplicas *OutsideReplicas
	hashes          *knownHashes
	thaw            *thaw
	// unlogged is true for the copy that Unlogged returns.
	unlogged bool
}

// login is one row of mysql.user.
type login struct {
	user, host     string
	plugin, hash   string
	pluginLoaded   bool
	tlsType        string
	maxConnections int
	locked         bool
}

func (l login) account() string { return identifier(l.user) + "@" + identifier(l.host) }

// logins returns all the accounts that have this user name.
func (u *Users) logins(ctx context.Context, user string) ([]login, error) {
	return query(ctx, u.conn.background, func(l *login) []any {
		return []any{&l.user, &l.host, &l.plugin, &l.hash, &l.tlsType, &l.maxConnections, &l.locked, &l.pluginLoaded}
	}, `SELECT user, host, plugin, CAST(IFNULL(authentication_string, '') AS BINARY), ssl_type, max_user_connections, account_locked = 'Y',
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

// takesPassword reports whether the account logs in with a password. It does not if its authentication plugin is not
// loaded, or checks something else, such as the owner of the socket.
func (l login) takesPassword() bool {
	return l.pluginLoaded && (l.plugin == password.CachingSHA2 || l.plugin == password.Native || l.plugin == password.SHA256)
}

// identify returns the clause that sets the account's password. A user's account keeps its authentication plugin for as
// long as that plugin works, because old clients may need the one that my.cnf chose.
func (l login) identify() string {
	if isSystemAccount(l.user) || !l.takesPassword() {
		return identifiedBy
	}
	return "IDENTIFIED BY"
}

// knownHashes remembers which password each hash was made from. That saves thousands of rounds of hashing at each
// check, and it covers the formats that hashMatches does not know.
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

// hasPassword reports whether the account has this password. It checks the stored hash instead of trying a login,
// because a login would have to come from the account's host, and a failed one would count against the account.
func (u *Users) hasPassword(l login, password string) bool {
	if !l.takesPassword() || !u.hashes.has(l.hash, password) && !hashMatches(l.hash, password) {
		return false
	}
	u.hashes.add(l.hash, password)
	return true
}

// notePassword must be called after each statement that sets a password. If the new hash has a format that hashMatches
// does not know, it is remembered, so that hasPassword recognizes it.
func (u *Users) notePassword(ctx context.Context, user, host, password string) error {
	logins, err := u.logins(ctx, user)
	if l, ok := findLogin(logins, host); ok && !strings.HasPrefix(l.hash, sha2Prefix) && !strings.HasPrefix(l.hash, nativePrefix) {
		u.hashes.add(l.hash, password)
	}
	return errors.Wrap(err, "reading the account back")
}

const sha2Prefix, nativePrefix = "$A$", "*"

// hashMatches checks a password against a hash of mysql_native_password, sha256_password or caching_sha2_password.
func hashMatches(hash, password string) bool {
	if digits, ok := strings.CutPrefix(hash, nativePrefix); ok {
		once := sha1.Sum([]byte(password))
		return digits == fmt.Sprintf("%X", sha1.Sum(once[:]))
	}
	const saltLength = 20
	// A sha256_password hash is its prefix, the salt, a "$", and then the SHA-crypt digest of 5,000 rounds.
	if rest, ok := strings.CutPrefix(hash, "$5$"); ok {
		return len(rest) > saltLength && rest[saltLength+1:] == string(crypt.KeySHACrypt(sha256.New, []byte(password), []byte(rest[:saltLength]), 5000))
	}
	// A caching_sha2_password hash is the prefix, the number of rounds in thousands as three hex digits, a "$", the
	// salt, and then the SHA-crypt digest.
	rest, isSHA2 := strings.CutPrefix(hash, sha2Prefix)
	rounds, rest, _ := strings.Cut(rest, "$")
	thousands, err := strconv.ParseUint(rounds, 16, 12)
	return isSHA2 && err == nil && len(rest) > saltLength &&
		rest[saltLength:] == string(crypt.KeySHACrypt(sha256.New, []byte(password), []byte(rest[:saltLength]), int(thousands)*1000))
}
