package agent

import (
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
)

// sample keeps the metrics and the vitals current.
func (a *agent) sample(s election.Snapshot, report protocol.Report) {
	now := time.Now()
	sample := metrics.MemberSample{Role: report.Role, Ready: report.Ready, Term: report.Term, Crashes: a.crashes, Expiries: a.inputs.expiries}
	if space := a.disk.measured.Load(); space != nil {
		sample.VolumeUsedBytes, sample.VolumeFreeBytes = space.Used, space.Free
	}
	if in := a.instance; in != nil {
		if sample.Transactions = in.view.Held().Count(); report.Role == protocol.Follower {
			sample.LagSeconds, sample.BacklogSeconds = in.freshness.lagSeconds(now), new(s.Backlog().Drain.Seconds())
		}
		sample.CommitDelay, sample.CommitsHeld = in.view.Throttle.Delay, in.view.Throttle.Hold
	}
	if a.archiver != nil {
		sample.ArchiveDelaySeconds = a.archiver.freshness.lagSeconds(now)
	}
	a.metrics.Set(sample)
}
