package mysqld

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/durable"
)

// dispensable must never match a tablespace or a database's directory. A tablespace's file may have any name that ends
// in .ibd or .ibu. The name of a database's directory contains neither a dot nor a "#".
var dispensable = regexp.MustCompile(`^(` +
	`(binlog|relay(-[^/]+)?)\.(\d+|index)|risso-recovered-binlog|auto\.cnf|mysqld-auto\.cnf|[^/]+\.pem|` +
	`#ib_\d+_\d+\.b?dblwr|#innodb_temp/.+|#innodb_redo/#ib_redo\d+_tmp)$`)

// Dispensable reports whether a backup can leave this file out, because it belongs to one server alone or because
// mysqld creates it again when it starts. The path is relative to the data directory. The result holds only after a
// clean shutdown.
func Dispensable(relative string) bool { return dispensable.MatchString(relative) }

// RemoveData removes the data directory, whatever it holds.
func (v *Volume) RemoveData() error {
	return errors.Wrap(os.RemoveAll(v.DataDir()), "removing the old data")
}

// CopyDir is a directory beside the data directory, into which a backup clones a member.
func (v *Volume) CopyDir() string { return filepath.Join(v.root, "copy") }

// RemoveCopy removes what a clone has left in CopyDir.
func (v *Volume) RemoveCopy() error {
	return errors.Wrap(os.RemoveAll(v.CopyDir()), "removing an unfinished copy")
}

// AdoptCopy replaces the data directory with CopyDir. mysqld must not be running.
func (v *Volume) AdoptCopy() error {
	if err := v.RemoveData(); err != nil {
		return err
	}
	return errors.Wrap(os.Rename(v.CopyDir(), v.DataDir()), "moving the copy into place")
}

// SyncData returns once the whole data directory is on disk, whatever my.cnf says about flushing. mysqld must not be
// running.
func (v *Volume) SyncData() error {
	err := filepath.WalkDir(v.DataDir(), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return durable.Sync(path)
	})
	if err != nil {
		return errors.Wrap(err, "syncing the data")
	}
	return durable.Sync(v.root)
}

// OverwriteRelayLog empties the oldest relay log, and opens it for writing. Call mysql.Follower.PrepareReplay first.
func (v *Volume) OverwriteRelayLog() (*os.File, error) {
	index, err := readFile(v.dataPath("relay.index"), maxStateBytes)
	if err != nil {
		return nil, errors.Wrap(err, "finding the relay log")
	}
	names := strings.Fields(string(index))
	if len(names) < 2 {
		return nil, errors.New("mysqld has not closed its oldest relay log")
	}
	file, err := os.OpenFile(v.dataPath(filepath.Base(names[0])), os.O_TRUNC|os.O_WRONLY, 0)
	return file, errors.Wrap(err, "opening the relay log")
}

// LastRestore returns the note that KeepRestore last stored, or nothing.
func (v *Volume) LastRestore() []byte {
	// Without the note, a restore takes the data for a member's, and leaves it alone.
	text, _ := readFile(v.agentPath("restore.json"), maxStateBytes)
	return text
}

// KeepRestore stores a restore Job's note about what it has done.
func (v *Volume) KeepRestore(note []byte) error {
	return durable.Replace(v.agentPath("restore.json"), note)
}
