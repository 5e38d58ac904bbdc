package compare

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/pkg/errors"
)

const (
	// maxNames limits how many names are read from one server.
	maxNames = 1_000_000
	// ofUsers leaves out MySQL's own schemas. Members differ there on purpose, for example in their replication
	// accounts.
	ofUsers = " NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
)

// Each of these queries returns a database, a table and a number. The sum of a name's numbers is its fingerprint.
const (
	listDatabases = "SELECT SCHEMA_NAME, '', 0 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME" + ofUsers
	listTables    = "SELECT TABLE_SCHEMA, TABLE_NAME, CRC32(TABLE_TYPE) FROM information_schema.TABLES WHERE TABLE_SCHEMA" + ofUsers
	listColumns   = `SELECT TABLE_SCHEMA, TABLE_NAME, CRC32(CONCAT_WS(' ', ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLLATION_NAME))
		FROM information_schema.COLUMNS WHERE TABLE_SCHEMA` + ofUsers
	listKeys = `SELECT TABLE_SCHEMA, TABLE_NAME, CRC32(CONCAT_WS(' ', INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME, SUB_PART))
		FROM information_schema.STATISTICS WHERE NON_UNIQUE = 0 AND TABLE_SCHEMA` + ofUsers
)

// catalog maps each name on a server to its fingerprint.
type catalog map[Name]uint64

// Names lists, in order, the databases, tables and views that either server has.
func (p Pair) Names(ctx context.Context) ([]Name, error) {
	ofSource, ofCopy, err := p.catalogs(ctx, listDatabases, listTables)
	if err != nil {
		return nil, err
	}
	maps.Copy(ofSource, ofCopy)
	return slices.SortedFunc(maps.Keys(ofSource), Order), nil
}

// Unlike lists the names that one server lacks, or that the two define differently. It reads no rows. DDL in progress
// can put a name on the list, so confirm each with Compare.
func (p Pair) Unlike(ctx context.Context) ([]Name, error) {
	ofSource, ofCopy, err := p.catalogs(ctx, listDatabases, listTables, listColumns, listKeys)
	if err != nil {
		return nil, err
	}
	for name, fingerprint := range ofCopy {
		if other, found := ofSource[name]; found && other == fingerprint {
			delete(ofSource, name)
		} else {
			ofSource[name] = fingerprint
		}
	}
	return slices.SortedFunc(maps.Keys(ofSource), Order), nil
}

func (p Pair) catalogs(ctx context.Context, lists ...string) (ofSource, ofCopy catalog, err error) {
	c := p.begin()
	defer c.closeSessions()
	err = c.retry(ctx, new(int), func() error {
		if _, err := c.catchUp(ctx); err != nil {
			return err
		}
		ofSource, err = readCatalog(ctx, &c.source, lists)
		if err != nil {
			return err
		}
		ofCopy, err = readCatalog(ctx, &c.copy, lists)
		return err
	})
	return ofSource, ofCopy, err
}

func readCatalog(ctx context.Context, s *session, lists []string) (catalog, error) {
	found := catalog{}
	for _, list := range lists {
		err := s.each(ctx, statementTimeout, func(rows *sql.Rows) error {
			var name Name
			var number uint64
			err := rows.Scan(&name.Database, &name.Table, &number)
			found[name] += number
			if len(found) > maxNames {
				return errors.Errorf("there are more than %d", maxNames)
			}
			return err
		}, list)
		if err != nil {
			return nil, errors.Wrap(err, "listing the tables")
		}
	}
	return found, nil
}
