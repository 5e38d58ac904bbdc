package gtid_test

import (
	"testing"

	"risso.dev/mysql-operator/internal/gtid"
)

func TestParseOwned(t *testing.T) {
	const a, b = "10239a7b-2a6b-41a0-8202-16747e9b5cdf", "27274962-8793-4c49-8f21-14118bf2067b"
	for text, want := range map[string]string{
		"":                                   "",
		a + ":5#9:4#12":                      a + ":4-5",
		a + ":1#55" + b + ":1987#56":         a + ":1," + b + ":1987",
		a + ":1#55,\n" + b + ":2#56":         a + ":1," + b + ":2",
		a + ":1#5" + a + ":import:7#6":       a + ":1:import:7",
		a + ":1#55" + b + ":1987#56:":        a + ":1," + b + ":1987",
		a + ":1#55" + b + ":1987#56:19":      a + ":1," + b + ":1987",
		a + ":1#55" + b[:20]:                 a + ":1",
		a + ":99999999999999999999999999#55": "",
	} {
		wanted, err := gtid.Parse(want)
		if got := gtid.ParseOwned(text); err != nil || !got.Equal(wanted) {
			t.Errorf("%q gave %s, want %s (%v)", text, got, want, err)
		}
	}
}
