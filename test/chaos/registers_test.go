package chaos

import (
	"strings"
	"testing"
	"time"
)

func at(second int64) time.Time { return time.Unix(second, 0) }

func TestCheckLinearizable(t *testing.T) {
	read := func(second, value int64, member string) access {
		return access{value: value, member: member, start: at(second), end: at(second + 1)}
	}
	write := func(second, value int64, member string) access {
		a := read(second, value, member)
		a.write = true
		return a
	}
	fail := func(second, value int64) access {
		a := write(second, value, "a")
		a.failed = true
		return a
	}
	faults := []injection{
		{name: agentFrozen, members: []string{"frozen"}, start: at(0), end: at(50)},
		{name: "mysqld frozen", members: []string{"a"}, start: at(0), end: at(50)},
	}
	manyFailures := []access{write(1, 1, "a"), read(900, 1, "a")}
	for value := range int64(500) {
		manyFailures = append(manyFailures, fail(10+value, 10+value))
	}
	for name, tc := range map[string]struct {
		history []access
		// misfit is the access that the error must point at, or nothing if the history is sound.
		misfit string
	}{
		"reads follow writes":                {[]access{read(1, 0, "a"), write(10, 1, "a"), read(20, 1, "b")}, ""},
		"a read during a write":              {[]access{write(10, 1, "a"), read(10, 0, "a"), read(10, 1, "a")}, ""},
		"a stale read":                       {[]access{write(1, 1, "a"), write(10, 2, "b"), read(20, 1, "a"), read(30, 2, "b")}, "read 1 on a"},
		"a lost write":                       {[]access{write(1, 1, "a"), read(10, 0, "b")}, "read 0 on b"},
		"a failed write lands late":          {[]access{fail(1, 1), read(10, 0, "b"), read(20, 1, "b")}, ""},
		"a failed write is seen, and undone": {[]access{fail(1, 1), read(10, 1, "a"), read(20, 0, "b")}, "read 0 on b"},
		"many failed writes never land":      {manyFailures, ""},
		"a stale read under a frozen agent":  {[]access{write(1, 1, "b"), read(10, 0, "frozen")}, ""},
		"a stale read after the thaw":        {[]access{write(1, 1, "b"), read(60, 0, "frozen")}, "read 0 on frozen"},
		"a write that changed no row, under a frozen agent": {
			[]access{write(1, 1, "frozen"), write(10, 2, "b"), write(20, 1, "frozen"), read(30, 2, "b")}, "read 2 on b",
		},
	} {
		err := checkLinearizable(tc.history, faults)
		if (err == nil) != (tc.misfit == "") || err != nil && !strings.Contains(err.Error(), tc.misfit+"  <- fits nowhere") {
			t.Errorf("%s: want the misfit %q, got %v", name, tc.misfit, err)
		}
	}
}
