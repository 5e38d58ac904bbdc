package mysql

import (
	"context"

	"risso.dev/mysql-operator/internal/gtid"
)

// Loader readies a Job's new server for a logical copy of another.
type Loader struct {
	conn *connection
}

// WhileLoading makes the server writable, with no redo log, for as long as load runs. It then gives the server the GTIDs that
// load returns. After an error the data must be discarded.
func (l *Loader) WhileLoading(ctx context.Context, load func() (gtid.Set, error)) error {
	for _, statement := range []string{"SET GLOBAL super_read_only = OFF", "ALTER INSTANCE DISABLE INNODB REDO_LOG"} {
		if err := l.conn.exec(ctx, statement); err != nil {
			return err
		}
	}
	held, err := load()
	if err != nil {
		return err
	}
	// The load has left its sessions with other settings.
	l.conn.background.SetMaxIdleConns(0)
	if err := l.conn.exec(ctx, "ALTER INSTANCE ENABLE INNODB REDO_LOG"); err != nil {
		return err
	}
	if err := l.conn.exec(ctx, "SET GLOBAL gtid_purged = ?", held.String()); err != nil {
		return err
	}
	return l.conn.exec(ctx, "SET GLOBAL super_read_only = ON")
}
