// Package agenttest holds what the tests of the agent's parts share.
package agenttest

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"risso.dev/mysql-operator/internal/mysqld"
)

// Must ends the test if there is an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// IdleServer stands in for a mysqld that does nothing until it is killed.
func IdleServer(t *testing.T) mysqld.Server {
	t.Helper()
	volume, err := mysqld.Lock(t.TempDir())
	Must(t, err)
	t.Cleanup(func() { Must(t, volume.Unlock()) })
	Must(t, os.MkdirAll(volume.DataDir(), 0o700))
	server := mysqld.Server{Binary: filepath.Join(t.TempDir(), "mysqld"), Volume: volume, RunDir: t.TempDir(), Log: io.Discard}
	Must(t, os.WriteFile(server.Binary, []byte("#!/bin/sh\nexec sleep 60\n"), 0o700))
	return server
}
