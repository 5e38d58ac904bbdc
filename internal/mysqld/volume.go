// Package mysqld is the server's process and its data folder.
package mysqld

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkg/errors"
	"golang.org/x/sys/unix"

	"risso.dev/mysql-operator/internal/durable"
	"risso.dev/mysql-operator/internal/election"
)

const (
	// stateFormat changes only if an older reader would misread a newer state.
	stateFormat   = 1
	maxStateBytes = 4 << 20
)

// Volume is a member's volume, locked by this process:
//
//	data/               mysqld's data folder
//	risso/state.json    what the member knows of that data
//	risso/my.cnf        the last that mysqld ran with
//	risso/saved/        transactions that were cut or given up
//	risso/reserve       room for the state, should the volume fill up
//	risso/restore.json  what a restore put here
//	risso/lock
type Volume struct {
	root string
	lock *os.File
}

// ErrLocked means that another agent, or its mysqld, still uses the volume.
var ErrLocked = errors.New("another process holds the volume's lock")

// Lock takes the volume for this process, and for every mysqld that it starts.
func Lock(root string) (*Volume, error) {
	v := &Volume{root: root}
	if err := os.MkdirAll(v.own(""), 0o770); err != nil {
		return nil, errors.Wrap(err, "preparing the volume")
	}
	lock, err := os.OpenFile(v.own("lock"), os.O_CREATE|os.O_RDWR, 0o660)
	if err != nil {
		return nil, errors.Wrap(err, "opening the volume's lock")
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = lock.Close() // nothing was written
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, ErrLocked
		}
		return nil, errors.Wrap(err, "locking the volume")
	}
	v.lock = lock
	v.Reserve()
	return v, durable.Sync(root)
}

// Unlock gives up this process's share of the lock.
func (v *Volume) Unlock() error { return errors.Wrap(v.lock.Close(), "unlocking the volume") }

func (v *Volume) own(name string) string  { return filepath.Join(v.root, "risso", name) }
func (v *Volume) data(name string) string { return filepath.Join(v.root, "data", name) }

// DataDir is mysqld's data folder.
func (v *Volume) DataDir() string { return v.data("") }

// BinlogIndex is the file that lists the binlogs.
func (v *Volume) BinlogIndex() string { return v.data("binlog.index") }

type storedState struct {
	Format int `json:"format"`
	election.Volume
}

// Load returns the state that was last stored.
func (v *Volume) Load() (election.Volume, error) {
	text, err := readFile(v.own("state.json"), maxStateBytes)
	if errors.Is(err, fs.ErrNotExist) {
		// An agent stores the state before it makes any data, so these are somebody else's.
		if exists(v.data("")) || exists(filepath.Join(v.root, "mysql.ibd")) || exists(filepath.Join(v.root, "ibdata1")) {
			return election.Volume{Data: election.Unrecognized}, nil
		}
		return election.Volume{}, nil
	}
	if err != nil {
		return election.Volume{}, err
	}
	var state storedState
	if err := json.Unmarshal(text, &state); err != nil {
		return election.Volume{}, errors.Wrapf(err, "%s is damaged", v.own("state.json"))
	}
	if state.Format != stateFormat {
		return election.Volume{}, errors.Errorf("%s has format %d, and this release reads format %d", v.own("state.json"), state.Format, stateFormat)
	}
	if state.Data != election.NoData && !exists(v.data("")) {
		// Somebody removed the data. What is left must not answer for it.
		return election.Volume{}, nil
	}
	return state.Volume, nil
}

// Store returns once the state is on disk.
func (v *Volume) Store(state election.Volume) error {
	text, err := json.Marshal(storedState{stateFormat, state})
	if err != nil {
		return errors.Wrap(err, "encoding the volume's state")
	}
	// A member must be able to vote, and to give up its data, when its volume is full.
	err = durable.Replace(v.own("state.json"), text)
	if errors.Is(err, unix.ENOSPC) && os.Remove(v.own("reserve")) == nil {
		return durable.Replace(v.own("state.json"), text)
	}
	return err
}

// LastConfig returns what KeepConfig last stored, or nothing.
func (v *Volume) LastConfig() string {
	text, _ := readFile(v.own("my.cnf"), maxStateBytes) // without one, the member waits for a good my.cnf
	return string(text)
}

// KeepConfig stores a my.cnf that has worked, for a pod that starts while the ConfigMap holds one that does not.
func (v *Volume) KeepConfig(myCnf string) error {
	if v.LastConfig() == myCnf {
		return nil
	}
	return durable.Replace(v.own("my.cnf"), []byte(myCnf))
}

// SyncRelayLog returns once all that mysqld has written to its relay log is on disk.
func (v *Volume) SyncRelayLog() error {
	entries, err := os.ReadDir(v.data(""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return errors.Wrap(err, "listing the relay log")
	}
	for _, entry := range entries {
		if isRelay, _ := filepath.Match("relay.*", entry.Name()); !isRelay { // the pattern is well-formed
			continue
		}
		// The applier removes a file once its transactions are committed.
		if err := durable.Sync(v.data(entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return durable.Sync(v.data(""))
}

// LacksRelayLog reports whether the relay log's index lists a file that is gone.
func (v *Volume) LacksRelayLog() bool {
	index, _ := readFile(v.data("relay.index"), maxStateBytes) // a member that has never followed has none
	return slices.ContainsFunc(strings.Fields(string(index)), func(name string) bool { return !exists(v.data(filepath.Base(name))) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, limit))
	return text, errors.WithStack(err)
}
