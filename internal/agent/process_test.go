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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// idleServer stands in for a mysqld that does nothing until it is killed.
func idleServer(t *testing.T) mysqld.Server {
	t.Helper()
	volume, err := mysqld.Lock(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, volume.Unlock()) })
	must(t, os.MkdirAll(volume.DataDir(), 0o700))
	server := mysqld.Server{Binary: filepath.Join(t.TempDir(), "mysqld"), Volume: volume, RunDir: t.TempDir(), Log: io.Discard}
	must(t, os.WriteFile(server.Binary, []byte("#!/bin/sh\nexec sleep 60\n"), 0o700))
	return server
}

func TestAServerThatDiedUnderAStatementIsNotReportedAsKilled(t *testing.T) {
	for _, died := range []bool{false, true} {
		process, client, err := idleServer(t).Start("", "")
		must(t, err)
		client.Close()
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

func TestAMemberThatLacksARelayLogStartsInDoubt(t *testing.T) {
	for _, lacks := range []bool{false, true} {
		a := &agent{server: idleServer(t), volume: election.Volume{Data: election.Member}}
		a.inputs.myCnf = "[mysqld]\n"
		must(t, a.server.Volume.KeepConfig(a.inputs.myCnf))
		data := a.server.Volume.DataDir()
		must(t, os.WriteFile(filepath.Join(data, "relay.index"), []byte("./relay.000001\n"), 0o600))
		if !lacks {
			must(t, os.WriteFile(filepath.Join(data, "relay.000001"), nil, 0o600))
		}
		// The doubt must be on disk before mysqld runs, so it shows even if that cannot be started.
		must(t, os.Remove(a.server.Binary))
		if a.start(t.Context()) == nil {
			t.Fatal("a server with no program started")
		}
		stored, err := a.server.Volume.Load()
		must(t, err)
		if stored.RelayLogSuspect != lacks {
			t.Errorf("lacking a file is %t, and the volume says %+v", lacks, stored)
		}
	}
}
