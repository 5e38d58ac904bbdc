package testkit

import (
	"database/sql"
	"testing"
	"time"
)

// Check fails the test at once if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must unwraps a call that returns a value and an error, as in Must(os.ReadFile(path))(t). The test comes last because
// Go spreads a call's results over the arguments only if there is no other argument.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Eventually polls until holds returns true, and fails the test after the timeout. The failure reads "gave up waiting
// until " and then what.
func Eventually(t testing.TB, timeout time.Duration, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Exec runs SQL statements, and fails the test if they fail.
func Exec(t testing.TB, db *sql.DB, statements string) {
	t.Helper()
	if _, err := db.ExecContext(t.Context(), statements); err != nil {
		t.Fatalf("%.200s: %v", statements, err)
	}
}

// Value returns the result of a query for one column of one row.
func Value(t testing.TB, db *sql.DB, query string) string {
	t.Helper()
	var value string
	Check(t, db.QueryRowContext(t.Context(), query).Scan(&value))
	return value
}
