package mysqld_test

import (
	"database/sql"
	"os"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitTimeout); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// shortTempDir leaves room for a socket's name.
func shortTempDir(t *testing.T) string {
	dir := must(os.MkdirTemp("", "run"))(t)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}

func run(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := db.ExecContext(bounded(t), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// launch starts a statement that is expected to wait.
func launch(t *testing.T, db *sql.DB, statement string) <-chan error {
	result, ctx := make(chan error, 1), bounded(t)
	go func() {
		_, err := db.ExecContext(ctx, statement)
		result <- err
	}()
	return result
}

func ask(t *testing.T, db *sql.DB, query string) string {
	t.Helper()
	var result sql.NullString
	check(t, db.QueryRowContext(bounded(t), query).Scan(&result))
	return result.String
}
