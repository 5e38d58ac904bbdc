// Package volume keeps the member's state in a file on its volume, beside mysqld's data directory.
package volume

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// State is the loop's copy of the stored state.
//
// The copy changes only after the file has been synced, so a member never acts on something that a crash could make it
// forget. For example, if the record of term 5 cannot be stored, the next snapshot still shows term 4, and the member
// does not vote in term 5. NoteStart makes the one exception.
type State struct {
	files       *mysqld.Volume
	dataGivenUp func()

	current  election.Volume
	syncTime time.Duration
}

// New returns the state of a locked volume, which is empty until Enter. Store calls dataGivenUp when a member's data
// becomes no data.
func New(files *mysqld.Volume, dataGivenUp func()) *State {
	return &State{files: files, dataGivenUp: dataGivenUp}
}

// Current returns the state.
func (s *State) Current() election.Volume { return s.current }

// SyncTime returns how long the last Store took.
func (s *State) SyncTime() time.Duration { return s.syncTime }

// Enter loads the state, and stores the host's boot id in it.
//
// mysqld acknowledges a transaction once it is in the relay log, which may be only in the host's memory. So the state
// names the host's boot from Enter until Leave has synced the relay log. For example, an agent enters under boot A, and
// the host loses power. The next agent finds A under boot B, and marks the relay log suspect. Had only the container
// crashed, it would find A under A, and nothing would be lost.
func (s *State) Enter() error {
	bootID, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return errors.Wrap(err, "reading the host's boot id")
	}
	s.current, err = s.files.Load()
	if err != nil || s.current.Data == election.Unrecognized {
		return err
	}
	return s.Store(s.current.Booted(strings.TrimSpace(string(bootID))))
}

// Leave syncs the relay log and clears the boot id, so that an agent on another host can trust the relay log.
func (s *State) Leave() error {
	if s.current.Data == election.Unrecognized {
		return nil
	}
	if err := s.files.SyncRelayLog(); err != nil {
		return err
	}
	next := s.current
	next.Boot = ""
	return s.Store(next)
}

// Store writes the state durably.
func (s *State) Store(next election.Volume) error {
	start := time.Now()
	if err := s.files.Store(next); err != nil {
		return errors.Wrap(err, "writing to the volume")
	}
	s.syncTime = time.Since(start)
	if s.current.Data == election.Member && next.Data == election.NoData {
		s.dataGivenUp()
	}
	s.current = next
	return nil
}

// SuspectRelayLog keeps this member's vote from counting for writes that it acknowledged and may no longer hold.
func (s *State) SuspectRelayLog() error {
	next := s.current
	next.RelayLogSuspect = true
	return s.Store(next)
}

// NoteStart records which tables outside InnoDB have lost their rows, through this start of mysqld or the clone before
// it. If that cannot be stored, the copy changes all the same, and the next Store takes it along.
func (s *State) NoteStart(run string, notInnoDB []protocol.Table, isClone bool) error {
	next := s.current.Started(run, notInnoDB, isClone)
	if s.current.Inventoried && slices.Equal(next.Emptied, s.current.Emptied) {
		return nil
	}
	err := s.Store(next)
	s.current = next
	return err
}
