package job

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

// cover commits an empty transaction under another server's UUID, as a leader does for a harmless errant GTID.
func (s *source) cover(t *testing.T) {
	s.exec(t, "SET gtid_next = '"+uuid.NewString()+":1'; BEGIN; COMMIT; SET gtid_next = AUTOMATIC")
}

func TestTablesOutsideInnoDBCostNoRestore(t *testing.T) {
	for _, release := range tools.MysqlVersions() {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			store := storage.NewDirectory(t.TempDir())
			s := newSource(t, release, store)
			s.exec(t, `CREATE TABLE isam (id INT PRIMARY KEY, n INT) ENGINE MyISAM; INSERT INTO isam VALUES (1, 0), (2, 0);
				CREATE TABLE csv (id INT NOT NULL) ENGINE CSV; INSERT INTO csv VALUES (1), (2);
				CREATE DATABASE öld; CREATE TABLE öld.päck (id INT) ENGINE ARCHIVE; INSERT INTO öld.päck VALUES (1);
				CREATE TABLE Old LIKE isam; INSERT INTO Old VALUES (1, 0), (2, 0); CREATE TABLE dropped LIKE isam;
				INSERT INTO legacy VALUES (1), (2)`)
			s.cover(t)
			backupPath := path.Join("ns/old", s.history, "20261225T190000Z-nightly")
			testkit.Must(s.backupJob(t, release).run(bounded(t), backupTask(backupPath, loopback)))(t)

			s.exec(t, `INSERT INTO isam VALUES (3, 0); UPDATE isam SET n = 1; UPDATE isam SET n = 2 WHERE id = 3; DELETE FROM isam WHERE id = 1;
				INSERT INTO csv VALUES (3); UPDATE csv SET id = id + 10; DELETE FROM csv WHERE id = 11;
				UPDATE legacy SET id = 5; DELETE FROM legacy; INSERT INTO öld.päck VALUES (2); DROP TABLE dropped;
				CREATE TABLE whole LIKE isam; INSERT INTO whole VALUES (1, 0); UPDATE whole SET n = 1;
				CREATE TABLE refilled LIKE isam; INSERT INTO refilled VALUES (4711, 0);
				SET sql_log_bin = OFF; DELETE FROM refilled; SET sql_log_bin = ON; INSERT INTO refilled VALUES (4711, 1)`)
			s.cover(t)
			s.archive(t)
			s.exec(t, `RENAME TABLE Old TO between_names; ALTER TABLE between_names ENGINE InnoDB, RENAME TO converted;
				CREATE TRIGGER audit AFTER DELETE ON converted FOR EACH ROW INSERT INTO item VALUES (-9, 'triggered');
				SET binlog_transaction_compression = ON;
				BEGIN; INSERT INTO item VALUES (-1, 'before'); INSERT INTO converted VALUES (3, 0); UPDATE converted SET n = 7 WHERE id = 3;
				UPDATE converted STRAIGHT_JOIN item SET n = 9, body = 'joined' WHERE converted.id = 2 AND item.id = -1;
				DELETE FROM converted WHERE id = 1; INSERT INTO item VALUES (-2, 'after'); COMMIT`)
			s.write(t)()
			s.cover(t)
			s.archive(t)

			j := newJob(t, release, store)
			result := testkit.Must(j.run(bounded(t), restoreTask(backupPath, protocol.Latest)))(t)
			_, named, _ := strings.Cut(result.Warning, ": ")
			if named != "shop.converted, shop.csv, shop.isam, shop.legacy, shop.refilled, öld.päck" || result.GTIDs != s.executed(t).String() {
				t.Fatalf("the result is %+v, and the source holds %s", result, s.executed(t))
			}
			if log := fmt.Sprint(j.server.Log); strings.Contains(log, "'4711'") {
				t.Fatal("a row's value is in the log")
			}
			lock(t, j)
			in := testkit.Must(j.start(bounded(t), testCnf, uuid.NewString()))(t)
			defer in.kill()
			db := connect(t, j.server, s.accounts.RootPassword)
			later := query(t, db, `SELECT CONCAT_WS(' ', (SELECT GROUP_CONCAT(id, ':', n) FROM isam), (SELECT GROUP_CONCAT(id) FROM csv),
				(SELECT GROUP_CONCAT(id) FROM öld.päck), (SELECT GROUP_CONCAT(id, ':', n) FROM converted), (SELECT GROUP_CONCAT(id, ':', n) FROM whole))`)
			if got, want := contents(t, db), contents(t, s.db); got != want || later != "3:2 13 2 3:7 1:1" {
				t.Fatalf("it holds %s, want %s; the rows from after the backup are %s", got, want, later)
			}
			in.kill()

			// Each series gets one kind of real mismatch, in a transaction that also has one that is excused.
			unlogged, logged := "INSERT INTO item VALUES (-3, '')", "UPDATE item SET body = 'x' WHERE id = -3"
			if release == faultyRelease {
				unlogged, logged = "DELETE FROM item WHERE id = -1", "INSERT INTO item VALUES (-1, '')"
			}
			s.exec(t, "SET sql_log_bin = OFF;"+unlogged+"; SET sql_log_bin = ON; BEGIN; UPDATE converted SET n = 8;"+logged+"; COMMIT")
			s.archive(t)
			j = newJob(t, release, store)
			_, err := j.run(bounded(t), restoreTask(backupPath, protocol.Latest))
			requireFailure(t, err, true, "a row of shop.item is missing, or is there already")
			requireFailure(t, err, true, s.uuid)
			requireUnfinished(t, j)
		})
	}
}
