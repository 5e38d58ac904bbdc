package report

import (
	"cmp"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// reportReplica is for a read replica. It returns whether the replica takes reads.
//
// That goes by the lag, as on a follower, so a failover takes no replica out of its Service. One with a delay takes reads
// however far behind it is, because it is needed most when the cluster is in trouble.
func reportReplica(s election.Snapshot, role election.RoleStatus, report *protocol.Report) (takesReads bool) {
	server := s.Mysqld
	open := role.Role == protocol.Replica && !server.Offline && s.Timers.Unresponsive < s.Settings.ElectionTimeout
	current := server.Delay > 0 || server.Source.CaughtUpOnce && server.Source.Lag <= s.Settings.MaxLag
	if role.Working && !current {
		report.Message = cmp.Or(report.Message, "is behind the leader by more than spec.services.follower.maxLag, and takes no reads")
	}
	report.Ready = open && (role.Working && server.Source.CaughtUpOnce || current)
	return open && current
}
