package plugin

import (
	"context"
	"database/sql"
	"strings"

	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/upstream"
)

// compareWithSource compares a standby's leader with the server that it follows.
func (c *checker) compareWithSource(ctx context.Context, t *target, source protocol.SourceServer, leader *sql.DB) followerOutcome {
	outcome := followerOutcome{pod: t.cluster.Status.Leader, source: source.Address()}
	record, err := t.record(ctx)
	if err != nil {
		outcome.err = err
		return outcome
	}
	pool, err := t.openSource(ctx, source)
	if err != nil {
		outcome.err = err
		return outcome
	}
	defer pool.Close()
	pair := compare.Pair{
		Source: pool, Copy: leader, Timeout: c.timeout, Progress: func(rows int64) { c.rows.Add(rows) },
		Standby: &compare.Standby{Harmless: record.Access.Harmless},
	}
	copied := upstream.Filter{Databases: source.Databases, FoldsCase: true}
	outcome.results, outcome.err = c.comparePair(ctx, pair, func(name compare.Name) bool { return copied.Copies(name.Database) })
	for i := range outcome.results {
		outcome.results[i].Reason = strings.ReplaceAll(outcome.results[i].Reason, "the leader", "the source")
	}
	return outcome
}
