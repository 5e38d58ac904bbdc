package rebuild

import (
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
)

func TestWhenADataDirectoryIsUnstartable(t *testing.T) {
	for name, test := range map[string]struct{ startsKeepFailing, madeByThisAgent, want bool }{
		"it starts":                         {false, false, false},
		"an earlier agent's does not start": {true, false, true},
		"this agent's own does not start":   {true, true, false},
		"this agent's own has yet to fail":  {false, true, false},
	} {
		if got := unstartable(test.startsKeepFailing, test.madeByThisAgent); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestADonorWithoutIPv4GoesByItsName(t *testing.T) {
	const names = protocol.Names("db")
	for ip, want := range map[string]string{"10.0.0.7": "10.0.0.7", "fd00::7": "db-mysql-1.db-mysql"} {
		if got := donorHost(names, names.Pod(1), ip); got != want {
			t.Errorf("at %s the donor is %s", ip, got)
		}
	}
}
