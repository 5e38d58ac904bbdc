package agent

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysqld"
)

// startIdleProcess stands in for a mysqld that does nothing until it is killed.
func startIdleProcess(t *testing.T) *mysqld.Process {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root := t.TempDir()
	volume, err := mysqld.Lock(root)
	must(err)
	t.Cleanup(func() { must(volume.Unlock()) })
	must(os.MkdirAll(filepath.Dir(volume.BinlogIndex()), 0o700))
	server := mysqld.Server{Binary: filepath.Join(t.TempDir(), "mysqld"), Volume: volume, RunDir: t.TempDir(), Log: io.Discard}
	must(os.WriteFile(server.Binary, []byte("#!/bin/sh\nexec sleep 60\n"), 0o700))
	process, client, err := server.Start("", "")
	must(err)
	client.Close()
	return process
}

func TestAServerThatDiedUnderAStatementIsNotReportedAsKilled(t *testing.T) {
	for _, died := range []bool{false, true} {
		process := startIdleProcess(t)
		if died {
			process.Kill()
			<-process.Done()
		}
		a := &agent{instance: &instance{ctx: t.Context(), process: process}}
		s := election.Snapshot{Mysqld: &election.Mysqld{Uncertain: "STOP REPLICA: invalid connection"}}
		what := a.kill(s, election.Kill{Why: "its state is not known", AtFault: true})
		<-process.Done()
		logged, noticed := strings.HasPrefix(what, "killing"), len(a.journal.notices) > 0
		if logged == died || noticed == died {
			t.Errorf("having died by itself is %t, the log says %q, and the notices are %v", died, what, a.journal.notices)
		}
	}
}
