package mysql

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Binlogs reads which transactions the binlog holds, and controls when its files are removed.
type Binlogs struct {
	conn     *connection
	upstream *Follower
}

// Logged returns every transaction that has been logged, including those whose commit is still waiting for
// acknowledgements.
func (b *Binlogs) Logged(ctx context.Context) (gtid.Set, error) {
	// A committing transaction moves from gtid_owned to gtid_executed. Reading them in that order cannot miss it.
	var owned, executed string
	if err := b.conn.local.QueryRowContext(ctx, "SELECT @@GLOBAL.gtid_owned").Scan(&owned); err != nil {
		return gtid.Set{}, errors.Wrap(err, "reading gtid_owned")
	}
	unlogged, err := b.upstream.unlogged(ctx)
	if err != nil {
		return gtid.Set{}, err
	}
	if err := b.conn.local.QueryRowContext(ctx, "SELECT @@GLOBAL.gtid_executed").Scan(&executed); err != nil {
		return gtid.Set{}, errors.Wrap(err, "reading gtid_executed")
	}
	committed, err := gtid.Parse(executed)
	return committed.Union(gtid.ParseOwned(owned).Minus(unlogged)), err
}

// KeepBinlogs stops binlogs from expiring, or lets them expire again.
func (b *Binlogs) KeepBinlogs(ctx context.Context, keep bool) error {
	return b.conn.exec(ctx, "SET GLOBAL binlog_expire_logs_auto_purge = ?", !keep)
}

// PurgeBinlogs starts a new binlog and removes all the older ones.
func (b *Binlogs) PurgeBinlogs(ctx context.Context) error {
	if err := b.conn.exec(ctx, "FLUSH LOCAL BINARY LOGS"); err != nil {
		return err
	}
	var newest string
	err := b.conn.local.QueryRowContext(ctx, "SELECT LOCAL ->> '$.binary_log_file' FROM performance_schema.log_status").Scan(&newest)
	if err != nil {
		return errors.Wrap(err, "finding the newest binlog")
	}
	return b.conn.exec(ctx, "PURGE BINARY LOGS TO ?", newest)
}
