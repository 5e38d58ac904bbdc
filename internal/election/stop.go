package election

import (
	"fmt"
	"time"
)

const (
	// admitTimeout is how long the statements that admit a leader's followers may keep failing.
	admitTimeout = time.Minute
	// stopLimit is how long a stopping pod lets mysqld run. It ends within the pod's grace period.
	stopLimit = 40 * time.Second
)

// stopper decides when mysqld is killed or shut down, and when the agent exits.
//
// Invariant: no client is told that a commit succeeded unless the commit was acknowledged. A clean shutdown releases the
// waiting commits as successes, and so does turning semi-synchronous replication off. So a leader that may have commits
// waiting is stopped only with SIGKILL.
//
// For example: m-0 is cut off with write 11 waiting, and m-1 is elected without that write. When m-0 learns of the new term
// it kills mysqld. The client sees a lost connection, and a rewind removes write 11. A shutdown would have told the client
// OK, and would have committed write 11 in the engine, where no rewind reaches it.
type stopper struct {
	self       *self
	spec       *spec
	timers     *Timers
	timeouts   *timeouts
	peers      *roster
	lease      *leaseView
	succession *succession
}

// killIfUnsafe kills a mysqld that hangs, whose state is unknown, or that could still commit after it was deposed. While
// mysqld does not reply, no later rule runs.
func (s *stopper) killIfUnsafe() Action {
	switch server, leading := s.self.mysqld, s.self.leading(); {
	case server == nil:
		return nil
	case server.Uncertain != "":
		// The statement could still take effect. One that starts the receiver would then break a vote given meanwhile.
		return Kill{Why: "its state is not known after " + server.Uncertain, AtFault: true}
	case s.timers.Unresponsive >= s.timeouts.stall():
		return Kill{Why: fmt.Sprintf("mysqld did not answer for %s", s.spec.StallTimeout), AtFault: true}
	case s.timers.CredentialsFailing >= admitTimeout:
		// An import may have replaced the followers' accounts. The next start creates them again.
		return Kill{Why: "it cannot admit its followers: " + server.CredentialError, AtFault: true}
	case leading != nil && !leading.Drained && s.lease.termEnded(leading.Term):
		return Kill{Why: "it was deposed"}
	case s.self.stopping && s.timers.Stopping >= stopLimit:
		return Kill{Why: "its pod is out of time to stop"}
	case server.Unresponsive:
		return Wait{}
	default:
		return nil
	}
}

// exit stops a member whose pod is stopping, once the cluster can spare it.
func (s *stopper) exit() Action {
	switch {
	case !s.self.stopping:
		return nil
	case s.self.process == Stopped:
		return Exit{}
	case s.self.process == Busy:
		return Shutdown{}
	case s.self.leading() != nil:
		return s.exitAsLeader()
	case s.timers.Stopping < routingDelay || s.neededForHandover():
		return nil
	default:
		return s.shutDown()
	}
}

// exitAsLeader stops a leader that cannot hand over. It returns nil while a handover can still begin or finish.
func (s *stopper) exitAsLeader() Action {
	switch draining, leading := s.self.mysqld.Draining, s.self.leading(); {
	case draining && !leading.Drained:
		return Kill{Why: "its pod is stopping, and commits are waiting"}
	case s.lease.termEnded(leading.Term) && s.timers.Draining < s.spec.ElectionTimeout+2*drainLimit:
		// The drained leader stays to vote in the election that replaces it.
		return nil
	case s.succession.canHandOver() && s.timers.Draining < 2*drainLimit:
		return nil
	case !draining:
		return Drain{}
	default:
		return s.shutDown()
	}
}

// shutDown cleanly stops a server that has no commit waiting. Such a server needs no rewind, so its tail mark goes first.
func (s *stopper) shutDown() Action {
	if s.self.volume.Tail != "" {
		return StoreVolume{Volume: s.self.volume.WithoutTail(), Why: "no commit is waiting"}
	}
	return Shutdown{}
}

// neededForHandover reports whether this voter should stay for a stopping leader to drain, or for an election to finish.
func (s *stopper) neededForHandover() bool {
	if !s.self.isVoter() {
		return false
	}
	if leader, ok := s.peers.servingLeader(); ok && leader.Server.Leading.Provisioned {
		return leader.Stopping && !leader.Server.Leading.Drained && s.timers.Stopping < handoverTimeout
	}
	return s.timers.SinceLeaderChange < s.spec.ElectionTimeout
}
