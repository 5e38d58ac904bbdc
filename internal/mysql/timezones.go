package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/timezone"
)

// TimeZones fills MySQL's time zone tables, and sets the zone that new sessions get.
type TimeZones struct {
	conn    *connection
	commits *Commits
}

var zoneTables = []string{"mysql.time_zone", "mysql.time_zone_name", "mysql.time_zone_transition_type", "mysql.time_zone_transition"}

// zonesEmpty asks whether all the tables are empty.
var zonesEmpty = "SELECT NOT (EXISTS (SELECT * FROM " + strings.Join(zoneTables, ") OR EXISTS (SELECT * FROM ") + "))"

// SetDefault gives new sessions this zone, until mysqld exits. It returns false if the tables lack the zone.
func (z *TimeZones) SetDefault(ctx context.Context, name string) (found bool, err error) {
	_, err = z.conn.background.ExecContext(ctx, "SET GLOBAL time_zone = ?", name)
	if errorNumber(err) == errUnknownTimeZone {
		return false, nil
	}
	return err == nil, errors.Wrap(err, "setting the time zone")
}

// Load fills the leader's tables if they are empty, and returns how many zones it has added. The rows are one logged
// transaction, so every member, backup and restore has all of them or none.
//
// Tables that hold anything are the user's, and no row of them is changed. They gain only the zone that is needed, if
// one is named and they lack it.
func (z *TimeZones) Load(ctx context.Context, needed string) (added int, err error) {
	zones, err := z.missing(ctx, needed)
	if err != nil || len(zones) == 0 {
		return 0, errors.Wrap(err, "reading the time zone tables")
	}
	session, err := z.conn.logged.Conn(ctx)
	if err != nil {
		return 0, errors.Wrap(err, "connecting to load the time zones")
	}
	defer session.Close() // This also ends the locks and the transaction of a failed attempt.
	if len(zones) > 1 {
		err = z.emptyCopies(ctx, session)
	}
	if err == nil {
		err = insertZones(ctx, session, zones)
	}
	if err != nil {
		return 0, errors.WithStack(err)
	}
	return len(zones), nil
}

// LoadUnlogged is Load for data that has no copy yet.
func (z *TimeZones) LoadUnlogged(ctx context.Context, needed string) error {
	zones, err := z.missing(ctx, needed)
	if err != nil || len(zones) == 0 {
		return errors.Wrap(err, "reading the time zone tables")
	}
	session, err := z.conn.background.Conn(ctx)
	if err != nil {
		return errors.Wrap(err, "connecting to load the time zones")
	}
	defer session.Close()
	return errors.WithStack(insertZones(ctx, session, zones))
}

func (z *TimeZones) missing(ctx context.Context, needed string) ([]timezone.Zone, error) {
	var empty, hasNeeded bool
	err := z.conn.background.QueryRowContext(ctx, zonesEmpty+", EXISTS (SELECT * FROM mysql.time_zone_name WHERE Name = ?)", needed).Scan(&empty, &hasNeeded)
	switch {
	case err != nil:
		return nil, err
	case empty:
		return timezone.All()
	case hasNeeded || timezone.Check(needed) != nil:
		return nil, nil
	}
	zone, err := timezone.Load(needed)
	return []timezone.Zone{zone}, err
}

// emptyCopies truncates the empty tables, for the sake of the replicas. One that has rows of its own, as an outside
// replica on a stock image does, would otherwise stop at a duplicate key.
func (z *TimeZones) emptyCopies(ctx context.Context, session *sql.Conn) error {
	// Until the first leader has made the accounts, nobody can have replicated or loaded anything.
	var inUse, empty bool
	err := session.QueryRowContext(ctx, "SELECT EXISTS (SELECT * FROM mysql.user WHERE user = ?)", cloneUser).Scan(&inUse)
	if err != nil || !inUse {
		return err
	}
	// A former leader that has left DDL unacknowledged must be cloned, so the waiting for followers is left to a barrier.
	if err := z.commits.Barrier(ctx); err != nil {
		return err
	}
	if _, err := session.ExecContext(ctx, "LOCK TABLES "+strings.Join(zoneTables, " WRITE, ")+" WRITE"); err != nil {
		return err
	}
	if err := session.QueryRowContext(ctx, zonesEmpty).Scan(&empty); err != nil || !empty {
		return cmp.Or(err, errors.New("somebody else has begun to load them"))
	}
	for _, table := range zoneTables {
		if _, err := session.ExecContext(ctx, "TRUNCATE TABLE "+table); err != nil {
			return err
		}
	}
	_, err = session.ExecContext(ctx, "UNLOCK TABLES")
	return err
}

func insertZones(ctx context.Context, session *sql.Conn, zones []timezone.Zone) error {
	if _, err := session.ExecContext(ctx, "BEGIN"); err != nil {
		return err
	}
	var id int64
	if err := session.QueryRowContext(ctx, "SELECT IFNULL(MAX(Time_zone_id), 0) FROM mysql.time_zone FOR UPDATE").Scan(&id); err != nil {
		return err
	}
	var ids, names, types, transitions [][]any
	for _, zone := range zones {
		id++
		ids, names = append(ids, []any{id, "N"}), append(names, []any{zone.Name, id})
		for index, kind := range zone.Types {
			types = append(types, []any{id, index, kind.Offset, kind.IsDST, kind.Abbreviation})
		}
		for _, transition := range zone.Transitions {
			transitions = append(transitions, []any{id, transition.Time, transition.Type})
		}
	}
	for i, rows := range [][][]any{ids, names, types, transitions} {
		if err := insertRows(ctx, session, zoneTables[i], rows); err != nil {
			return err
		}
	}
	_, err := session.ExecContext(ctx, "COMMIT")
	return err
}

// insertRows takes a value for each of the table's columns. Its statements fit a small max_allowed_packet.
func insertRows(ctx context.Context, session *sql.Conn, table string, rows [][]any) error {
	const rowsPerStatement = 1000
	for batch := range slices.Chunk(rows, rowsPerStatement) {
		row := "(?" + strings.Repeat(", ?", len(batch[0])-1) + ")"
		statement := "INSERT INTO " + table + " VALUES " + row + strings.Repeat(", "+row, len(batch)-1)
		if _, err := session.ExecContext(ctx, statement, slices.Concat(batch...)...); err != nil {
			return errors.Wrap(err, table)
		}
	}
	return nil
}
