package mysqld_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/testkit"
)

// rewindUnsaved kills the leader with a commit waiting, once above the cap and once with nowhere to save it.
func (p *pair) rewindUnsaved(t *testing.T) {
	defer func(usual int64) { *mysqld.MaxSavedBytes = usual }(*mysqld.MaxSavedBytes)
	*mysqld.MaxSavedBytes = 1 << 20
	const contents = "SELECT COUNT(*) FROM t"
	m := p.leader
	testkit.Check(t, p.follower.Follower.StopReceiver(bounded(t)))
	kept, rows := m.state().Executed, ask(t, root(m), contents)
	for _, size := range []string{"3000000", "10"} {
		unacknowledged, admin := launch(t, p.app(), "INSERT INTO t (big) VALUES (REPEAT('x', "+size+"))"), root(m)
		eventually(t, "the commit waits", func() bool { return ask(t, admin, waitingCommits) == "1" })
		m.kill()
		if <-unacknowledged == nil {
			t.Fatal("the client saw success")
		}
		removed, savedTo, err := m.Volume.Rewind(kept.Contains)
		if err != nil || removed.Count() != 1 || savedTo != "" {
			t.Fatalf("of %s bytes it removed %q, saved it in %q, and gave %v", size, removed, savedTo, err)
		}
		m.uuid = uuid.NewString()
		m.start()
		if got, executed := ask(t, root(m), contents), m.state().Executed; got != rows || !executed.Equal(kept) {
			t.Fatalf("it has %s rows and %s, want %s and %s", got, executed, rows, kept)
		}
		m.lead(1, nil)
		testkit.Check(t, os.WriteFile(filepath.Join(m.root, "risso", "saved"), nil, 0o600)) // A file is now in the way of the directory.
	}
}
