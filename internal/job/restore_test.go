package job

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
	"risso.dev/mysql-operator/internal/testkit"
)

func TestRestoreNeverOverwrites(t *testing.T) {
	const holdsData, goesOn = "already holds a cluster's data", "finding the backup"
	for name, test := range map[string]struct {
		// change starts from the state that another restore has left. Without it, the volume has no state.
		change func(*election.Volume)
		want   string
	}{
		"somebody else's files":         {nil, "did not make"},
		"a restore that was adopted":    {func(v *election.Volume) { v.Record.Term, v.Record.Revision = 102, 2 }, holdsData},
		"a cluster that was just made":  {func(v *election.Volume) { v.Record.History = uuid.NewString() }, holdsData},
		"a whole clone":                 {func(v *election.Volume) { v.Data = election.Cloned }, holdsData},
		"transactions that are unsaved": {func(v *election.Volume) { *v = election.Volume{Diverged: gtid.Of(uuid.NewString(), "", 1)} }, holdsData},
		"a restore that nobody adopted": {func(*election.Volume) {}, goesOn},
		"a blank server":                {func(v *election.Volume) { *v = election.Volume{Data: election.Blank} }, goesOn},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, faultyRelease, storage.NewDirectory(t.TempDir()))
			unlock := lock(t, j)
			volume := j.server.Volume
			precious := filepath.Join(volume.DataDir(), "mysql.ibd")
			testkit.Check(t, os.Mkdir(volume.DataDir(), 0o700))
			testkit.Check(t, os.WriteFile(precious, nil, 0o600))
			if test.change != nil {
				testkit.Check(t, markRestored(volume, restoreRequest{Path: "another"}, protocol.Result{}, gtid.Set{}, uuid.NewString()))
				state := testkit.Must(volume.Load())(t)
				test.change(&state)
				testkit.Check(t, volume.Store(state))
			}
			before := testkit.Must(volume.Load())(t).Data
			unlock()
			_, err := j.run(bounded(t), restoreTask("ns/old/"+uuid.NewString()+"/20261225T190000Z-missing", ""))
			if test.want != goesOn {
				requireFailure(t, err, true, test.want)
			} else if err == nil || !strings.HasPrefix(err.Error(), goesOn) {
				t.Fatalf("it ended with %v", err)
			}
			testkit.Must(os.Stat(precious))(t)
			if after := testkit.Must(volume.Load())(t).Data; after != before {
				t.Fatalf("the volume went from %q to %q", before, after)
			}
		})
	}
}

func TestCanOpen(t *testing.T) {
	for _, test := range []struct {
		image, data    string
		allowDowngrade bool
		wantError      string
	}{
		{"8.0.42-33", "8.0.42-log", false, ""},
		{"8.4.2", "8.0.33", false, ""},
		{"9.6.0", "8.0.33", true, "cannot skip 8.4"},
		{"8.4.0", "8.4.2", false, "allow the downgrade"},
		{"8.4.0", "8.4.2", true, ""},
		{"8.0.32", "8.0.33", true, "cannot open"},
		{"8.0.42", "8.4.2", true, "cannot open"},
		{"8.4.2", "", false, "not a MySQL version"},
	} {
		err := canOpen(test.image, test.data, test.allowDowngrade)
		if (err != nil) != (test.wantError != "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
			t.Errorf("%+v gives %v", test, err)
		}
	}
}
