package binlog_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

func TestFileIsNeverTruncatedOnceMysqldWasStartedOnIt(t *testing.T) {
	dir, content := t.TempDir(), file(insert(1), insert(2))
	index, path := filepath.Join(dir, "binlog.index"), filepath.Join(dir, "binlog.000001")
	must(t, os.WriteFile(index, []byte("./binlog.000001\n"), 0o600))
	must(t, os.WriteFile(path, content, 0o600))
	tail, err := binlog.FindTail(path, keepFirst)
	must(t, err)

	must(t, binlog.BeforeStart(index))
	_, err = binlog.FindTail(path, keepFirst)
	requireError(t, err, "has been started")
	requireError(t, binlog.Truncate(path, tail), "has been started")
	if !bytes.Equal(read(t, path), content) {
		t.Error("the file was truncated")
	}
	_, err = binlog.FindTail(path, gtid.Range(uuidA, "", 1, 2).Contains)
	must(t, err)

	const createdAt = 4
	for name, later := range map[string][]byte{
		"binlog.000002": content,
		"binlog.000001": seal(patched(file(insert(1), insert(2)), createdAt, 1)),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), later, 0o600))
		must(t, binlog.Truncate(filepath.Join(dir, name), tail))
	}
}

// mysqld initializes only a directory that is empty.
func TestBeforeStartWritesNothingWithoutBinlogs(t *testing.T) {
	dir := t.TempDir()
	must(t, binlog.BeforeStart(filepath.Join(dir, "binlog.index")))
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the directory holds %v, %v", entries, err)
	}
}
