package password

import (
	"regexp"
	"testing"
)

func TestPasswordsPassAStrictPolicyAndNeedNoQuoting(t *testing.T) {
	seen := map[string]bool{}
	var rules []*regexp.Regexp
	for _, pattern := range []string{`^\w{32}$`, `([a-z].*){4}`, `([A-Z].*){4}`, `([0-9].*){4}`, `(_.*){4}`} {
		rules = append(rules, regexp.MustCompile(pattern))
	}
	for range 5000 {
		password := New()
		for _, rule := range rules {
			if !rule.MatchString(password) || seen[password] {
				t.Fatalf("%q is a repeat or does not match %s", password, rule)
			}
		}
		seen[password] = true
	}
}
