package clip

import "testing"

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	for _, test := range []struct{ text, wantText, wantPlain string }{
		{"", "", ""},
		{"abcd", "abcd", "abcd"},
		{"abcde", "abcd…", "abcd..."},
		{"ab日本", "ab…", "ab..."},
	} {
		if text, plain := Text(test.text, 4), Plain(test.text, 4); text != test.wantText || plain != test.wantPlain {
			t.Errorf("%q became %q and %q", test.text, text, plain)
		}
	}
}
