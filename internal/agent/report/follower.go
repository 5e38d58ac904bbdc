package report

import (
	"cmp"
	"time"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// reportFollower is for every member that does not lead. It returns whether the member takes reads.
func reportFollower(s election.Snapshot, role election.RoleStatus, in *instance.Instance, report *protocol.Report) (takesReads bool) {
	now := time.Now()
	if leader, ok := s.ServingLeader(); ok && leader.Server.Leading.Provisioned {
		in.Lag.NoteLeader(now, s.Lease.Record.Lineage.WithoutErrant(leader.Server.Executed))
	}
	in.Lag.NoteCopy(s.Mysqld.Executed)
	state := followerState{
		follows:      role.Role == protocol.Follower,
		working:      role.Working,
		offline:      in.View.Offline,
		routingLags:  s.RoutingLags(),
		caughtUpOnce: in.Lag.CaughtUpOnce(),
		withinMaxLag: in.Lag.Within(now, s.Settings.MaxLag),
		hung:         s.Timers.Unresponsive >= s.Settings.ElectionTimeout,
	}
	report.Ready, report.Message = state.ready(), cmp.Or(report.Message, state.message())
	return state.takesReads()
}

// followerState is all that decides whether a member that does not lead is ready, and whether it takes reads.
type followerState struct {
	// follows is false for a member that is joining or has diverged. working is true while it replicates.
	follows, working bool
	// offline is true while mysqld keeps clients out.
	offline bool
	// routingLags is true for a former leader to which the leader Service may still send clients.
	routingLags                bool
	caughtUpOnce, withinMaxLag bool
	hung                       bool
}

func (f followerState) open() bool { return f.follows && !f.offline }

// ready also holds for a former leader that stays closed only because the leader Service lags.
func (f followerState) ready() bool {
	return f.follows && (!f.offline || f.routingLags) && f.working && f.caughtUpOnce
}

// takesReads goes by the lag, and not by whether replication works, so that a short election takes no follower out of
// the Service. For example, with a maxLag of 30 s, the followers serve reads throughout an election of 3 s. A follower
// that is cut off stops serving them after 30 s.
func (f followerState) takesReads() bool { return f.open() && f.withinMaxLag && !f.hung }

// message says why a follower that replicates takes no reads.
func (f followerState) message() string {
	switch {
	case !f.working:
		return ""
	case !f.open() && f.routingLags:
		return "takes no reads yet: it has led, and after an outage of the API server the leader Service may still send clients here"
	case f.withinMaxLag:
		return ""
	case f.caughtUpOnce:
		return "is behind the leader by more than spec.services.follower.maxLag, and takes no reads"
	default:
		return "is catching up with the leader"
	}
}
