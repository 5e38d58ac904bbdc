package agent

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// report tells the kubelet, the Services and the operator where the member stands.
func (a *agent) report(s election.Snapshot, wait election.Wait) {
	standing := s.RoleStatus()
	report := protocol.Report{Role: standing.Role, Message: wait.Message, Needs: wait.Needs}
	report.Crashes, report.ReplicationFailure = a.crashes, a.journal.replicationFailure
	report.Features, report.Slowed, report.Tables = protocol.KnownFeatures(), s.Slowed(), s.Tables()
	if s.Volume.Record != nil {
		report.Term = s.Volume.Record.Term
	}
	readable := false
	if in := a.instance; in != nil && s.Mysqld != nil {
		report.Version, report.Started, report.Precheck = in.view.Version, in.started, in.survey.Load()
		if standing.Role == protocol.Leader {
			readable = a.reportLeader(s, standing, &report)
		} else {
			readable = a.reportFollower(s, standing, &report)
		}
	}
	if a.task != nil {
		report.Message = a.task.doing
	}
	if report.Message == "" && report.Ready && a.disk.level != roomy {
		report.Message = lowMessage
	}
	a.reportConfig(&report)
	if report.Problem = a.problem(wait); report.Problem != nil && !report.Ready {
		report.Message = report.Problem.Message
	} else if a.journal.leaseFailure != nil && !report.Ready {
		report.Message = a.journal.leaseFailure.Error()
	}
	report.Message, report.Notices = clipMessage(report.Message), a.journal.notices
	a.ready.Store(report.Ready)
	a.takesReads = readable
	a.sample(s, report)
	a.cluster.Publish(kube.Publication{Report: report, Readable: readable})
}

func (a *agent) reportConfig(report *protocol.Report) {
	report.RestartFor = a.config.restartFor
	if a.instance != nil && a.instance.tuning.mixed {
		report.Config = mixedConfig
	} else if a.config.pinned != "" {
		report.Config = protocol.ConfigHash(a.config.pinned)
	}
	if a.config.checked != "" {
		report.CheckedConfig = protocol.ConfigHash(a.config.checked)
	}
}

// reportLeader returns whether the leader must take the reads too.
func (a *agent) reportLeader(s election.Snapshot, standing election.RoleStatus, report *protocol.Report) bool {
	leading := s.Mysqld.Leading
	if leading == nil {
		return false
	}
	serving := standing.Working && a.cluster.Routed()
	report.Ready, report.Archive, report.Declared = serving && leading.Provisioned, a.archiveReport(), a.instance.declared()
	if a.journal.provisionFailure != nil {
		report.Message = a.journal.provisionFailure.Error()
	}
	if record := s.Volume.Record; serving && a.journal.announced != record.Term {
		a.journal.announced = record.Term
		took := max(time.Since(record.Election.Since), 0).Round(time.Millisecond)
		a.journal.notice(false, "LeaderChanged", "%s leads in term %d, after %s without a leader: %s", a.pod, record.Term, took, record.Election.Cause)
		if record.Term > 1 {
			a.metrics.NoteLeaderChange(record.Election.Preferred != "" && !record.Election.Yielded, took)
		}
	}
	a.instance.freshness.noteLeader(time.Now(), s.Mysqld.Executed)
	a.instance.freshness.noteOwn(s.Mysqld.Executed)
	for _, peer := range s.Peers {
		if peer.Refused || peer.Silence >= s.Settings.ElectionTimeout {
			report.Unreachable = append(report.Unreachable, peer.Pod)
		}
	}
	return !slices.ContainsFunc(a.pods, func(pod kube.Pod) bool { return pod.TakesReads && !slices.Contains(report.Unreachable, pod.Name) })
}

// reportFollower returns whether the member is fit for reads. A short election does not change that.
func (a *agent) reportFollower(s election.Snapshot, standing election.RoleStatus, report *protocol.Report) bool {
	in, now := a.instance, time.Now()
	if leader, ok := s.ServingLeader(); ok && leader.Server.Leading.Provisioned {
		in.freshness.noteLeader(now, s.Lease.Record.Lineage.WithoutErrant(leader.Server.Executed))
	}
	in.freshness.noteOwn(s.Mysqld.Executed)
	open := standing.Role == protocol.Follower && !in.state.Offline
	current := in.freshness.within(now, s.Settings.MaxLag)
	report.Ready = (open || standing.Role == protocol.Follower && s.RoutingLags()) && standing.Working && in.freshness.caughtUpOnce()
	switch {
	case !standing.Working || report.Message != "":
	case !open && s.RoutingLags():
		report.Message = "takes no reads yet: it has led, and after an outage of the API server the leader Service may still send clients here"
	case current:
	case in.freshness.caughtUpOnce():
		report.Message = "is behind the leader by more than spec.services.follower.maxLag, and takes no reads"
	default:
		report.Message = "is catching up with the leader"
	}
	return open && current && s.Timers.Unresponsive < s.Settings.ElectionTimeout
}

func (a *agent) problem(wait election.Wait) *protocol.Problem {
	switch {
	case a.config.refusal != "":
		return refusedConfig(a.config.refusal)
	case a.volumeFull():
		return fullVolume()
	case a.starts.persistent():
		return &protocol.Problem{Reason: protocol.ReasonServerFailing, Message: clipMessage("mysqld does not start: " + a.starts.last.Error())}
	case a.clones.persistent():
		return &protocol.Problem{Reason: protocol.ReasonCloneFailing, Message: clipMessage("it cannot be cloned: " + a.clones.last.Error())}
	case mysql.PasswordRefused(a.journal.provisionFailure) && a.instance != nil && a.instance.view.Leading != nil:
		return &protocol.Problem{Reason: protocol.ReasonPasswordRefused, Message: clipMessage(a.journal.provisionFailure.Error() + ". Choose another password")}
	case wait.Reason != "":
		return &protocol.Problem{Reason: wait.Reason, Message: clipMessage(wait.Message)}
	default:
		return nil
	}
}
