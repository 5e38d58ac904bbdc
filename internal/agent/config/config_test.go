package config

import (
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/agenttest"
	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

var (
	hash               = protocol.ConfigHash
	accepted, rejected = validation{myCnf: "new"}, validation{myCnf: "new", message: "no"}
)

func TestTheFirstMyCnfOfAPod(t *testing.T) {
	for name, test := range map[string]struct {
		lastGood  string
		validated validation
		want      string
	}{
		"unchanged, and not yet validated": {"new", validation{}, "new"},
		"unchanged, and rejected":          {"new", rejected, "new"},
		"not yet validated":                {"old", validation{myCnf: "old"}, ""},
		"accepted":                         {"old", accepted, "new"},
		"rejected":                         {"old", rejected, "old"},
		"rejected, on a new volume":        {"", rejected, ""},
	} {
		if got, ok := firstChoice("new", test.lastGood, test.validated); got != test.want || ok != (test.want != "") {
			t.Errorf("%s: got %q, %t", name, got, ok)
		}
	}
}

func TestWhenAReconfigurationIsDue(t *testing.T) {
	asked, ready := protocol.Reconfiguration{Pod: "m-0", Config: hash("new")}, state{validated: accepted, pinned: "old"}
	for name, test := range map[string]struct {
		request protocol.Reconfiguration
		state   state
		want    bool
	}{
		"asked":             {request: asked, state: ready, want: true},
		"not asked":         {state: ready},
		"another pod":       {request: protocol.Reconfiguration{Pod: "m-1", Config: hash("new")}, state: ready},
		"another my.cnf":    {request: protocol.Reconfiguration{Pod: "m-0", Config: hash("newer")}, state: ready},
		"not yet validated": {request: asked, state: state{validated: validation{myCnf: "old"}, pinned: "old"}},
		"rejected":          {request: asked, state: state{validated: rejected, pinned: "old"}},
		"applied":           {request: asked, state: state{validated: accepted, pinned: "new"}},
		"applied in part":   {request: asked, state: state{validated: accepted, pinned: "new", mixed: true}, want: true},
		"needs a restart":   {request: asked, state: state{validated: accepted, pinned: "old", restartFor: hash("new")}},
	} {
		if got := test.state.due(test.request, "m-0", "new"); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

// reconfiguring returns a reconfigurer whose mysqld runs with the my.cnf "old".
func reconfiguring(t *testing.T) (*Reconfigurer, *instance.Instance) {
	server, events, in := mysqld.Server{RunDir: t.TempDir()}, new(journal.Journal), new(instance.Instance)
	r := NewReconfigurer("m-0", server, NewChooser(server, events, nil), events, nil)
	agenttest.Must(t, r.chooser.pin("old"))
	r.Update(in, protocol.Reconfiguration{}, "old")
	return r, in
}

func TestTheOutcomeOfAReconfiguration(t *testing.T) {
	failure := errors.New("no reply")
	for name, test := range map[string]struct {
		outcome                        mysqld.Reconfigured
		attempts                       []error
		running, restartFor, nextStart string
	}{
		"applied":      {mysqld.Reconfigured{}, []error{nil}, hash("new"), "", "new"},
		"static":       {mysqld.Reconfigured{Restart: "static"}, []error{nil}, hash("old"), hash("new"), "old"},
		"not undone":   {mysqld.Reconfigured{Restart: "refused", Mixed: true}, []error{nil}, mixedConfig, hash("new"), "old"},
		"failed once":  {mysqld.Reconfigured{}, []error{failure}, hash("old"), "", "old"},
		"failed again": {mysqld.Reconfigured{}, []error{failure, failure}, hash("old"), hash("new"), "old"},
	} {
		r, in := reconfiguring(t)
		for _, err := range test.attempts {
			r.finish(change{test.outcome, "new"}, err)
		}
		status := r.Status(in)
		if next, ok := r.chooser.Choose("new"); !ok || next != test.nextStart || status.Running != test.running || status.RestartFor != test.restartFor {
			t.Errorf("%s: it reports %+v, and would start with %q (%t)", name, status, next, ok)
		}
	}
}

func TestOnlyOneRunOfMysqldIsMixed(t *testing.T) {
	r, _ := reconfiguring(t)
	r.finish(change{mysqld.Reconfigured{Restart: "refused", Mixed: true}, "new"}, nil)
	next := new(instance.Instance)
	stopped := r.Status(nil)
	r.Update(next, protocol.Reconfiguration{}, "new")
	if want := (Status{Running: hash("old"), RestartFor: hash("new")}); stopped != want || r.Status(next) != want {
		t.Errorf("it reports %+v with mysqld stopped, and %+v for the next run", stopped, r.Status(next))
	}
}
