package mysqld_test

import (
	"database/sql"
	"os"
	"testing"

	"risso.dev/mysql-operator/internal/testkit"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	testkit.Eventually(t, waitTimeout, what, holds)
}

// shortTempDir leaves room for a socket's name.
func shortTempDir(t *testing.T) string {
	dir := testkit.Must(os.MkdirTemp("", "run"))(t)
	t.Cleanup(func() { testkit.Check(t, os.RemoveAll(dir)) })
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
	testkit.Check(t, db.QueryRowContext(bounded(t), query).Scan(&result))
	return result.String
}
