package volume

import (
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysqld"
)

func TestFailedStartsDoNotHoldUpARebuild(t *testing.T) {
	files, err := mysqld.Lock(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = files.Unlock() }()
	var starts task.Backoff
	state := New(files, starts.Reset)
	for range 6 {
		starts.Fail(errors.New("the data is of a later series"))
	}
	for _, data := range []election.Data{election.Member, election.Member, election.NoData} {
		if err := state.Store(election.Volume{Data: data}); err != nil || starts.Waiting() != (data == election.Member) {
			t.Fatalf("with the data %q, waiting is %t (%v)", data, starts.Waiting(), err)
		}
	}
}
