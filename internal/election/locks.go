package election

import (
	"strings"

	"risso.dev/mysql-operator/internal/protocol"
)

// instanceLocks deals with clients that lock the leader's whole instance, as a backup does. While there is such a lock,
// the leader cannot change any account.
type instanceLocks struct {
	self      *self
	timers    *Timers
	peers     *roster
	followers *followerSet
}

// held reports whether a client's lock keeps the leader from changing accounts.
func (l *instanceLocks) held() bool { return len(l.self.mysqld.Locks) > 0 }

// closeHolders breaks the locks by closing the sessions that hold them.
func (l *instanceLocks) closeHolders(why string) Action {
	var holders []protocol.Session
	for _, lock := range l.self.mysqld.Locks {
		holders = append(holders, lock.Session)
	}
	return CloseSessions{Sessions: holders, Why: why}
}

// explain says that a lock blocks writes, or keeps a member out.
func (l *instanceLocks) explain() Action {
	if l.timers.Locked < lockNoticeDelay {
		return nil
	}
	locks := l.self.mysqld.Locks
	for _, lock := range locks {
		if lock.BlocksWrites {
			return waitf("leads, but %s blocks all writes with FLUSH TABLES WITH READ LOCK. KILL %d ends it", lock.Session, lock.ID)
		}
	}
	var waiting []string
	for _, peer := range l.peers.present() {
		if _, connected := l.followers.connected(peer); !connected || !l.self.record.HasVoter(peer.Voter()) || peer.NeedsRebuild != "" {
			waiting = append(waiting, peer.Pod)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return waitf("leads, but cannot admit %s while %s holds LOCK INSTANCE FOR BACKUP. Wait for that to end, or KILL %d",
		strings.Join(waiting, " and "), locks[0].Session, locks[0].ID)
}
