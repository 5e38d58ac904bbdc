// Package election makes every decision about leadership: who leads, who may acknowledge, and how a member comes back.
//
// It is pure and has no clock. Each agent shows Next a Snapshot of its member, carries out the one Action that it
// returns, and looks again. Safety rests on semi-synchronous replication and on compare-and-swap of the record;
// durations only decide when to try. docs/failover.md gives the protocol in prose.
package election

import "cmp"

// A rule returns nil when it has nothing to say.
type rule func(Snapshot) Action

// Next returns the one thing that the member should do now.
func Next(s Snapshot) Action {
	action := s.first(
		Snapshot.halt,
		Snapshot.shutOutOutsiders,
		Snapshot.exit,
		Snapshot.readLease,
		Snapshot.prepareVolume,
		Snapshot.force,
		Snapshot.repairLease,
		Snapshot.saveRecord,
		Snapshot.join,
		Snapshot.rebuild,
		Snapshot.restart,
		Snapshot.takePart,
	)
	if _, waits := action.(Wait); waits {
		return cmp.Or(s.upkeep(), action)
	}
	return action
}

func (s Snapshot) first(rules ...rule) Action {
	for _, rule := range rules {
		if action := rule(s); action != nil {
			return action
		}
	}
	return Wait{}
}

// takePart is for a member whose mysqld is up and whose volume holds the current record.
func (s Snapshot) takePart() Action {
	switch s.record().Leader {
	case "":
		return s.elect()
	case s.Pod:
		return s.lead()
	default:
		return s.follow()
	}
}
