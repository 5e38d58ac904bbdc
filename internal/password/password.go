// Package password generates the passwords of MySQL accounts.
package password

import (
	"crypto/rand"
	"regexp"
	"strings"
)

// A validate_password policy may ask for several characters of each class. Four of each satisfy the usual ones.
var classes = []*regexp.Regexp{
	regexp.MustCompile(`([A-Z].*){4}`), regexp.MustCompile(`([a-z].*){4}`), regexp.MustCompile(`([0-9].*){4}`),
}

// New returns a password with about 129 random bits, such as "KQ3ZT_7MWAD_E5Rxc_b2hyn_vf4ijs". It passes
// validate_password's MEDIUM policy, needs no quoting in a URI, a shell or SQL, and is shorter than the 32 characters
// that replication allows.
func New() string {
	for {
		random := rand.Text()
		text := random[:13] + strings.ToLower(random[13:26])
		if hasEveryClass(text) {
			return strings.Join([]string{text[:5], text[5:10], text[10:15], text[15:20], text[20:]}, "_")
		}
	}
}

func hasEveryClass(text string) bool {
	for _, class := range classes {
		if !class.MatchString(text) {
			return false
		}
	}
	return true
}
