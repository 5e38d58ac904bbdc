// Package report works out what a member says of itself: its report to the operator, its readiness, whether it takes
// reads, its metrics, and its route for the proxies. It changes nothing on the server.
package report

import (
	"cmp"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/agent/config"
	"risso.dev/mysql-operator/internal/agent/disk"
	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// Facts is what the agent's other parts know, beyond the snapshot.
type Facts struct {
	// Instance is nil unless mysqld is up. Doing is set while the process is busy.
	Instance       *instance.Instance
	Doing          string
	Crashes        int
	Starts, Clones task.Backoff
	// KilledForMemory is when the kernel last killed mysqld, or zero.
	KilledForMemory time.Time

	Config   config.Status
	Expiries metrics.Expiries
	Disk     disk.Level
	Space    *mysqld.Space
	// CertificateRefusal is set while mysqld serves an older certificate than the Secret has.
	CertificateRefusal error

	Pods kube.Pods
	// Routed is true if the leader Service points at this pod, and Labelled if the follower Service selects it.
	Routed, Labelled bool
	LeaseFailure     error

	ProvisionFailure  error
	Declared          *protocol.Declared
	InitSQL           protocol.InitSQLReport
	Archive           *protocol.ArchiveReport
	ArchiveLagSeconds *float64
	Events            *protocol.ScheduledEvents
}

// Reporter belongs to the loop.
type Reporter struct {
	pod     string
	journal *journal.Journal
	metrics *metrics.Member

	// announced is the last term whose change of leader this member has made an Event of.
	announced uint64
	// replicationFailure outlasts the rebuild that it leads to, which would otherwise hide it.
	replicationFailure string
	takesReads         bool
	divergences        divergences
	reads              readRouting
}

// NewReporter returns a reporter that has reported nothing yet.
func NewReporter(pod string, journal *journal.Journal, metrics *metrics.Member) *Reporter {
	return &Reporter{pod: pod, journal: journal, metrics: metrics}
}

// OffersReads reports whether the proxies may send the member reads. They send a leader none while a follower takes them.
func (r *Reporter) OffersReads(s election.Snapshot) bool {
	if s.Mysqld != nil && s.Mysqld.Leading != nil {
		return r.reads.begun && !r.reads.awaitsFollower
	}
	return r.takesReads
}

// ReachedByReaders reports whether the follower Service may send clients to this member, as of the last report.
func (r *Reporter) ReachedByReaders() bool { return r.reads.reached }

// NoteReplication remembers a failure of replication that has lasted. It must see every snapshot, also those that lead
// to an action and so to no report.
func (r *Reporter) NoteReplication(s election.Snapshot) {
	r.divergences.note(s)
	if s.Mysqld != nil && s.Timers.Failing >= s.Settings.StallTimeout {
		r.replicationFailure = cmp.Or(s.Mysqld.ApplierError, s.Mysqld.ReceiverError)
	}
}

// Report returns what to publish on the member's pod, and updates the metrics. wait is what the member is waiting for.
func (r *Reporter) Report(s election.Snapshot, wait election.Wait, facts Facts) kube.Publication {
	role := s.RoleStatus()
	report := protocol.Report{
		Role: role.Role, Message: wait.Message, Needs: wait.Needs, Crashes: facts.Crashes, ReplicationFailure: r.replicationFailure,
		Features: protocol.KnownFeatures(), Slowed: s.Slowed(), Tables: s.Tables(),
		Config: facts.Config.Running, CheckedConfig: facts.Config.Validated, RestartFor: facts.Config.RestartFor,
	}
	report.KilledForMemory = facts.KilledForMemory.UTC().Truncate(time.Second)
	if s.Volume.Record != nil {
		report.Term = s.Volume.Record.Term
	}
	r.takesReads = false
	if in := facts.Instance; in != nil && s.Mysqld != nil {
		report.Version, report.Started, report.Precheck = in.View.Version, in.Started, in.Precheck()
		report.Ignored = in.Process.IgnoredSettings()
		report.Events, report.Declared = facts.Events, facts.Declared
		switch {
		case s.Pool != "":
			r.takesReads = reportReplica(s, role, &report)
		case role.Role == protocol.Leader:
			r.reportLeader(s, role, facts, &report)
		default:
			r.takesReads = reportFollower(s, role, in, &report)
		}
		r.routeReads(s, facts, &report)
	}
	report.Problem, report.Failures = Problem(wait, facts), r.journal.Failures(r.pod)
	report.Message, report.Notices = journal.Clip(message(report, facts)), r.journal.Notices()
	r.metrics.Set(r.sample(s, report, facts))
	return kube.Publication{Report: report, Readable: r.takesReads}
}

// message picks the one thing that an administrator most needs to know of the member.
func message(report protocol.Report, facts Facts) string {
	switch {
	case !report.Ready && report.Problem != nil:
		return report.Problem.Message
	case !report.Ready && facts.LeaseFailure != nil:
		return facts.LeaseFailure.Error()
	case facts.Doing != "":
		return facts.Doing
	case report.Message == "" && report.Ready && facts.Disk != disk.Roomy:
		return "its volume is nearly full. Raise spec.persistence.size"
	default:
		return report.Message
	}
}

func (r *Reporter) reportLeader(s election.Snapshot, role election.RoleStatus, facts Facts, report *protocol.Report) {
	leading := s.Mysqld.Leading
	if leading == nil {
		return
	}
	serving := role.Working && facts.Routed
	report.Ready, report.Archive = serving && leading.Provisioned, facts.Archive
	report.InitSQL = facts.InitSQL
	if report.Standby = s.Standby(); report.Standby != nil {
		report.Standby.Message = journal.Clip(report.Standby.Message)
	}
	if facts.ProvisionFailure != nil {
		report.Message = facts.ProvisionFailure.Error()
	}
	if serving {
		r.announce(s.Volume.Record)
	}
	// A leader has no lag. Noting that lets it count as caught up once it follows another.
	facts.Instance.Lag.NoteLeader(time.Now(), s.Mysqld.Executed)
	facts.Instance.Lag.NoteCopy(s.Mysqld.Executed)
	for _, peer := range s.Peers {
		if peer.Refused || peer.Silence >= s.Settings.ElectionTimeout {
			report.Unreachable = append(report.Unreachable, peer.Pod)
		}
	}
}

// routeReads decides whether a leader takes reads, once the report names the members that it does not hear.
func (r *Reporter) routeReads(s election.Snapshot, facts Facts, report *protocol.Report) {
	now := time.Now()
	reads := readFacts{
		leads:         report.Role == protocol.Leader && s.Mysqld.Leading != nil,
		followerReads: slices.ContainsFunc(facts.Pods, func(pod kube.Pod) bool { return pod.TakesReads && !slices.Contains(report.Unreachable, pod.Name) }),
		// In a new cluster, the other pods may not have started yet.
		followerComing: s.Settings.Replicas > 1 && (report.Term == 1 || len(report.Unreachable) < len(s.Peers)),
		labelled:       facts.Labelled, started: report.Started,
	}
	if reads.leads {
		r.takesReads = r.reads.leaderTakesReads(now, reads)
	}
	r.reads.note(now, reads, r.takesReads)
	report.ReadsUnsettled = reads.leads && !r.reads.settled
}

// announce makes one Event for each term that this member leads in.
func (r *Reporter) announce(record *protocol.Record) {
	if r.announced == record.Term {
		return
	}
	r.announced = record.Term
	took := max(time.Since(record.Election.Since), 0).Round(time.Millisecond)
	r.journal.Event("LeaderChanged", "%s leads in term %d, after %s without a leader: %s", r.pod, record.Term, took, record.Election.Cause)
	if record.Term > 1 {
		r.metrics.NoteLeaderChange(record.Election.Preferred != "" && !record.Election.Yielded, took)
	}
}
