package election

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// lockNoticeDelay keeps the moment for which a dump locks the tables out of the status.
const lockNoticeDelay = 2 * time.Second

// accountsLocked reports whether a client keeps the leader from changing its followers' accounts.
func (s Snapshot) accountsLocked() bool { return len(s.Mysqld.Locks) > 0 }

// breakAccountLock lets a backup run to its end, unless writes need the follower that it keeps out.
func (s Snapshot) breakAccountLock(admissions []Admission) Action {
	if s.canCommit() || !slices.ContainsFunc(admissions, func(admission Admission) bool { return admission.Acknowledges }) {
		return nil
	}
	return CloseSessions{Sessions: s.lockHolders(), Why: "its lock on the instance kept out a follower that writes need"}
}

func (s Snapshot) lockHolders() []protocol.Session {
	var holders []protocol.Session
	for _, lock := range s.Mysqld.Locks {
		holders = append(holders, lock.Session)
	}
	return holders
}

func (s Snapshot) explainLocks() Action {
	if s.Timers.Locked < lockNoticeDelay {
		return nil
	}
	for _, lock := range s.Mysqld.Locks {
		if lock.BlocksWrites {
			return waitf("leads, but %s blocks all writes with FLUSH TABLES WITH READ LOCK. KILL %d ends it", lock.Session, lock.ID)
		}
	}
	var waiting []string
	for _, peer := range s.present() {
		if _, connected := s.connected(peer); !connected || !s.record().HasVoter(peer.Voter()) || peer.NeedsRebuild != "" {
			waiting = append(waiting, peer.Pod)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	lock := s.Mysqld.Locks[0]
	return waitf("leads, but cannot admit %s while %s holds LOCK INSTANCE FOR BACKUP. Wait for that to end, or KILL %d",
		strings.Join(waiting, " and "), lock.Session, lock.ID)
}

// NameSessions names the first session, and counts the rest.
func NameSessions(sessions []protocol.Session) string {
	if len(sessions) == 1 {
		return sessions[0].String()
	}
	return fmt.Sprintf("%s and %d more", sessions[0], len(sessions)-1)
}
