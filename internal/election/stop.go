package election

import "fmt"

// halt kills a mysqld that hangs, or that could still commit after it was deposed. Releasing the commits of a deposed
// leader would tell their clients that they succeeded, and would put them beyond a rewind.
func (s Snapshot) halt() Action {
	if s.Mysqld == nil {
		return nil
	}
	if s.Mysqld.Uncertain != "" {
		// A statement that took effect later, such as one that starts the receiver, could break a promise made meanwhile.
		return Kill{Why: "its state is not known after " + s.Mysqld.Uncertain, AtFault: true}
	}
	if s.Timers.Unresponsive >= s.StallTimeout() {
		return Kill{Why: fmt.Sprintf("mysqld did not answer for %s", s.Settings.StallTimeout), AtFault: true}
	}
	if s.Timers.CredentialsFailing >= grantPatience {
		// An import may have replaced the followers' accounts. The next start makes them again.
		return Kill{Why: "it cannot admit its followers: " + s.Mysqld.CredentialError, AtFault: true}
	}
	if leading := s.leading(); leading != nil && !leading.Drained && s.deposed(leading.Term) {
		return Kill{Why: "it was deposed"}
	}
	if s.Stopping && s.Timers.Stopping >= stopLimit {
		return Kill{Why: "its pod is out of time to stop"}
	}
	if s.Mysqld.Unresponsive {
		return Wait{}
	}
	return nil
}

func (s Snapshot) deposed(term uint64) bool {
	return s.newestKnown().Term > term || s.foreignVolume() || s.Lease.Record != nil && s.Lease.Record.Term > term
}

// exit stops a member whose pod is going, once the cluster can spare it.
func (s Snapshot) exit() Action {
	switch {
	case !s.Stopping:
		return nil
	case s.Process == Stopped:
		return Exit{}
	case s.Process == Busy:
		return Shutdown{}
	case s.leading() != nil:
		return s.exitAsLeader()
	case s.Timers.Stopping < routingDelay || s.neededForHandover():
		return nil
	case s.Volume.Tail != "":
		return StoreVolume{Volume: s.Volume.WithoutTail(), Why: "no commit is waiting"}
	default:
		return Shutdown{}
	}
}

// exitAsLeader stops a leader that cannot hand over.
func (s Snapshot) exitAsLeader() Action {
	switch {
	case s.Mysqld.Draining && !s.leading().Drained:
		return Kill{Why: "its pod is stopping, and commits are waiting"}
	case s.deposed(s.leading().Term) && s.Timers.Draining < s.Settings.ElectionTimeout+2*drainLimit:
		return nil
	case s.canHandOver() && s.Timers.Draining < 2*drainLimit:
		return nil
	case !s.Mysqld.Draining:
		return Drain{}
	case s.Volume.Tail != "":
		return StoreVolume{Volume: s.Volume.WithoutTail(), Why: "no commit is waiting"}
	default:
		return Shutdown{}
	}
}

// neededForHandover reports whether a leader is draining, or an election is under way, that this voter should see through.
func (s Snapshot) neededForHandover() bool {
	if !s.record().HasVoter(s.voter()) {
		return false
	}
	if leader, ok := s.ServingLeader(); ok && leader.Server.Leading.Provisioned {
		return leader.Stopping && !leader.Server.Leading.Drained && s.Timers.Stopping < handoverPatience
	}
	return s.Timers.Record < s.Settings.ElectionTimeout
}
