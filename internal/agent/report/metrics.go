package report

import (
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
)

// sample returns the figures for the metrics and for the plugin's stats.
func (r *Reporter) sample(s election.Snapshot, report protocol.Report, facts Facts) metrics.MemberSample {
	sample := metrics.MemberSample{
		Role: report.Role, Ready: report.Ready, Term: report.Term, Failures: len(report.Failures),
		Crashes: facts.Crashes, Expiries: facts.Expiries, ArchiveDelaySeconds: facts.ArchiveLagSeconds,
		CommitStall: s.Timers.Stalled, Divergences: r.divergences.count,
	}
	if facts.Space != nil {
		sample.VolumeUsedBytes, sample.VolumeFreeBytes = facts.Space.Used, facts.Space.Free
	}
	if in := facts.Instance; in != nil {
		sample.Transactions = in.View.Held().Count()
		sample.CommitDelay, sample.CommitsHeld = in.View.Throttle.Delay, in.View.Throttle.Hold
		sample.Clients = (*metrics.ClientSample)(in.Usage())
		if report.Standby != nil {
			sample.SourceLagSeconds, sample.Replicating = new(sourceLag(s.Mysqld).Round(time.Millisecond).Seconds()), report.Standby.Reason == ""
		}
		if report.Role == protocol.Replica {
			// A long lag is measured up to a fiftieth too high, which must not count against a delayed replica.
			sample.ReplicaLagSeconds = new(max(s.Mysqld.Source.Lag-s.Mysqld.Delay-s.Mysqld.Delay/50, 0).Round(time.Millisecond).Seconds())
			sample.LagSeconds = new(s.Mysqld.Source.Lag.Round(time.Millisecond).Seconds())
		}
		if report.Role == protocol.Follower {
			sample.LagSeconds, sample.BacklogSeconds = in.Lag.Seconds(time.Now()), new(s.Backlog().Drain.Seconds())
		}
	}
	return sample
}

// sourceLag goes by the last listing once a standby has all that an archive holds, since an idle cluster archives nothing.
func sourceLag(server *election.Mysqld) time.Duration {
	if source := server.Source; source.Archive && source.State != nil && !source.More && server.Executed.Contains(source.State.Executed) {
		return min(source.Age, source.Lag)
	}
	return server.Source.Lag
}

// divergences counts the times that the member has given up its data because that differed from the leader's. The role
// Diverged lasts only until the rebuild begins, which is too short for a scrape to see.
type divergences struct {
	count   int
	hadData bool
}

// note must see every snapshot. In the first one without the data, mysqld still runs and has its applier's error.
func (d *divergences) note(s election.Snapshot) {
	hasData := s.Volume.Data == election.Member
	rowsDiffer := s.Mysqld != nil && s.Mysqld.ApplierError != "" && s.Mysqld.ApplierFault == election.DataDiffers
	if d.hadData && !hasData && (rowsDiffer || !s.Volume.Diverged.IsEmpty()) {
		d.count++
	}
	d.hadData = hasData
}
