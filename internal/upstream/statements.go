package upstream

import (
	"context"
	"io"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

// Statements visits each statement that the source has logged as text after this set, with its GTID.
func (s Server) Statements(ctx context.Context, after gtid.Set, visit func(gtid.Set, binlog.Statement)) error {
	dump, err := s.Dump(ctx, DumpRequest{Held: after, EndsAtHead: true})
	if err != nil {
		return err
	}
	defer dump.Close()
	feed, err := binlog.NewFeed(nowhere{})
	if err != nil {
		return err
	}
	watcher := &statementWatcher{visit: visit}
	rewriter := binlog.Rewriter{To: feed, Filter: watcher, Await: func(id gtid.Set, _ time.Time) error {
		watcher.current = id
		return nil
	}}
	return rewriter.Copy(dump)
}

type statementWatcher struct {
	current gtid.Set
	visit   func(gtid.Set, binlog.Statement)
}

func (*statementWatcher) Rows(_, _ string) binlog.Verdict { return binlog.Keep }

func (w *statementWatcher) Statement(statement binlog.Statement) binlog.Verdict {
	w.visit(w.current, statement)
	return binlog.Keep
}

type nowhere struct{}

func (nowhere) Send(size int64, event io.Reader) error {
	_, err := io.CopyN(io.Discard, event, size)
	return errors.WithStack(err)
}

func (nowhere) Flush() error { return nil }
