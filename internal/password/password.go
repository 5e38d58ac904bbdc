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

// New returns a password with over 130 random bits, such as "KQ3ZT7_MWADE5_R2xcb2_hynvf_4ijsq". It passes
// validate_password's MEDIUM policy, needs no quoting in a URI, a shell or SQL, and has the 32 characters
// that replication allows.
func New() string {
	for {
		text := rand.Text()[:14] + strings.ToLower(rand.Text()[:14])
		if hasEveryClass(text) {
			return strings.Join([]string{text[:6], text[6:12], text[12:18], text[18:23], text[23:]}, "_")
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
