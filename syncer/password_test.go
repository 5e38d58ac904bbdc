package syncer

import (
	"testing"
)

func TestOnlyOneNewlineIsDropped(t *testing.T) {
	for value, want := range map[string]string{"a\n": "a", "a\r\n": "a", "a\n\n": "a\n", "a\r": "a\r", "a \n": "a "} {
		if got := string(trimNewline([]byte(value))); got != want {
			t.Errorf("%q became %q", value, got)
		}
	}
}
