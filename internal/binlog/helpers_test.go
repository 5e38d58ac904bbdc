package binlog_test

import (
	"os"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/gtid"
)

const (
	uuidA = "00017f80-aaaa-bbbb-cccc-0123456789ff"
	uuidB = "bbbbbbbb-bbbb-bbbb-bbbb-bbbbbbbbbbbb"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func requireSet(t testing.TB, what string, got, want gtid.Set) {
	t.Helper()
	if !got.Equal(want) {
		t.Fatalf("%s holds %q, want %q", what, got, want)
	}
}

func parse(t testing.TB, text string) gtid.Set {
	t.Helper()
	set, err := gtid.Parse(text)
	must(t, err)
	return set
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// write puts content in a new file. The file's path does not contain the test's name, so an expected error text cannot
// match the path by accident.
func write(t testing.TB, content []byte) string {
	t.Helper()
	file, err := os.CreateTemp("", "binlog")
	must(t, err)
	must(t, file.Close())
	path := file.Name()
	t.Cleanup(func() { must(t, os.Remove(path)) })
	must(t, os.WriteFile(path, content, 0o600))
	return path
}
