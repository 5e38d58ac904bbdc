package metrics

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"risso.dev/mysql-operator/internal/protocol"
)

// MemberSample is the state of a member at one moment.
type MemberSample struct {
	protocol.Stats
	Role    protocol.Role
	Ready   bool
	Term    uint64
	Crashes int
	// Failures counts the agent's duties that keep failing.
	Failures int
	// ArchiveDelaySeconds is nil unless the member leads a cluster that archives its binlogs.
	ArchiveDelaySeconds *float64
	Expiries            Expiries
	// BacklogSeconds is how long a follower would need to apply its relay log. It is nil on other members.
	BacklogSeconds *float64
	// Replicating is true while a standby applies what its source sends. It means nothing without Stats.SourceLagSeconds.
	Replicating bool
	// ReplicaLagSeconds is how far a read replica is behind, beyond its delay. It is nil on other members.
	ReplicaLagSeconds *float64
	// CommitDelay and CommitsHeld say how a leader is slowing its commits, to let a successor catch up.
	CommitDelay time.Duration
	CommitsHeld bool
	// CommitStall is for how long a leader has had commits waiting while none ended.
	CommitStall time.Duration
	// Divergences is how often the member has given up its data, because that differed from the leader's.
	Divergences int
	// Clients is nil while mysqld cannot be asked.
	Clients *ClientSample
}

// Expiries says when the certificates that a member uses expire: the cluster's certificate, its CA, and the user's
// own certificate. Own is zero unless the user brings one.
type Expiries struct{ Cluster, Authority, Own time.Time }

// Member collects one agent's metrics. A scrape reads the last sample, and never waits for the agent or for mysqld.
type Member struct {
	family
	identity []string
	latest   atomic.Pointer[MemberSample]
	changes  *prometheus.HistogramVec
	clients  clients

	role, ready, term, crashes, lag, used, free, delay, expiry, backlog, commitDelay, held, failures, stall, divergences *prometheus.Desc
	sourceLag, replicating, replicaLag                                                                                   *prometheus.Desc
}

const switchover, failover = "switchover", "failover"

// NewMember returns the collector of this pod.
func NewMember(namespace, cluster, pod string) *Member {
	m := &Member{family: family{labels: []string{namespaceLabel, clusterLabel, "member"}}, identity: []string{namespace, cluster, pod}}
	m.role = m.add("risso_member_role", "1 for the role that the member has, and 0 for the others.", "role")
	m.ready = m.add("risso_member_ready", "1 while the member leads and can commit, or replicates.")
	m.term = m.add("risso_member_term", "The newest term that the member has acted on. Each election raises it.")
	m.crashes = m.add("risso_member_crashes_total", "How often mysqld has died or hung.")
	m.failures = m.add("risso_member_agent_failures", "How many kinds of the agent's work keep failing.")
	m.lag = m.add("risso_member_lag_seconds", "How long ago a follower last had all that the leader had. It grows while no leader is heard.")
	m.used = m.add("risso_member_volume_used_bytes", "The room that is taken on the data volume.")
	m.free = m.add("risso_member_volume_free_bytes", "The room that is left on the data volume.")
	m.delay = m.add("risso_archive_delay_seconds", "How long ago the archive last had every acknowledged write. Only on a leader that archives.")
	m.expiry = m.add("risso_certificate_expiry_timestamp_seconds", "When a certificate that the member uses ends.", "certificate")
	m.backlog = m.add("risso_member_backlog_seconds", "How long a follower would need to apply what it has received, as an estimate.")
	m.commitDelay = m.add("risso_member_commit_delay_seconds", "The delay that a leader adds to each commit, so that a successor can catch up.")
	m.held = m.add("risso_member_commits_held", "1 while a leader holds commits back, because the longest delay is not enough.")
	m.stall = m.add("risso_member_commit_stall_seconds", "For how long a leader has had commits waiting while none ended.")
	m.divergences = m.add("risso_member_divergences_total", "How often the member has been rebuilt because its data differed from the leader's.")
	m.sourceLag = m.add("risso_standby_lag_seconds", "How long ago a standby last had all that its source had. Only on a standby's leader.")
	m.replicating = m.add("risso_standby_replicating", "1 while a standby applies what its source sends. Only on a standby's leader.")
	m.replicaLag = m.add("risso_read_replica_lag_seconds", "How far a read replica is behind the leader, beyond its delay.")
	m.clients = describeClients(&m.family)
	m.changes = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "risso_leader_change_duration_seconds", Help: "The time without a leader, for each change of leader that this member won.",
		ConstLabels: prometheus.Labels{namespaceLabel: namespace, clusterLabel: cluster, "member": pod},
		Buckets:     []float64{0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128},
	}, []string{"kind"})
	// Create both series at zero, so that the first change of leader shows as an increase.
	m.changes.WithLabelValues(switchover)
	m.changes.WithLabelValues(failover)
	m.Set(MemberSample{Role: protocol.Unknown})
	return m
}

// Set replaces the sample.
func (m *Member) Set(sample MemberSample) { m.latest.Store(&sample) }

// Stats returns the stats of the last sample.
func (m *Member) Stats() protocol.Stats { return m.latest.Load().Stats }

// NoteLeaderChange counts an election that this member has won.
func (m *Member) NoteLeaderChange(planned bool, took time.Duration) {
	kind := failover
	if planned {
		kind = switchover
	}
	m.changes.WithLabelValues(kind).Observe(took.Seconds())
}

// Describe implements prometheus.Collector.
func (m *Member) Describe(to chan<- *prometheus.Desc) {
	m.family.Describe(to)
	m.changes.Describe(to)
}

// Collect implements prometheus.Collector.
func (m *Member) Collect(to chan<- prometheus.Metric) {
	sample, s := m.latest.Load(), series{to, m.identity}
	for _, role := range []protocol.Role{protocol.Leader, protocol.Follower, protocol.Joining, protocol.Diverged, protocol.Replica, protocol.Unknown} {
		s.flag(m.role, role == sample.Role, strings.ToLower(string(role)))
	}
	s.flag(m.ready, sample.Ready)
	s.gauge(m.term, float64(sample.Term))
	s.write(prometheus.CounterValue, m.crashes, float64(sample.Crashes))
	s.gauge(m.failures, float64(sample.Failures))
	if sample.ReplicaLagSeconds != nil {
		s.gauge(m.replicaLag, *sample.ReplicaLagSeconds)
	} else if sample.LagSeconds != nil {
		s.gauge(m.lag, *sample.LagSeconds)
	}
	if sample.SourceLagSeconds != nil {
		s.gauge(m.sourceLag, *sample.SourceLagSeconds)
		s.flag(m.replicating, sample.Replicating)
	}
	if sample.BacklogSeconds != nil {
		s.gauge(m.backlog, *sample.BacklogSeconds)
	}
	s.gauge(m.commitDelay, sample.CommitDelay.Seconds())
	s.flag(m.held, sample.CommitsHeld)
	s.gauge(m.stall, sample.CommitStall.Seconds())
	s.write(prometheus.CounterValue, m.divergences, float64(sample.Divergences))
	if sample.Clients != nil {
		m.clients.collect(s, *sample.Clients)
	}
	if sample.VolumeUsedBytes+sample.VolumeFreeBytes > 0 {
		s.gauge(m.used, float64(sample.VolumeUsedBytes))
		s.gauge(m.free, float64(sample.VolumeFreeBytes))
	}
	if sample.ArchiveDelaySeconds != nil {
		s.gauge(m.delay, *sample.ArchiveDelaySeconds)
	}
	s.timestamp(m.expiry, sample.Expiries.Cluster, "cluster")
	s.timestamp(m.expiry, sample.Expiries.Authority, "authority")
	s.timestamp(m.expiry, sample.Expiries.Own, "own")
	m.changes.Collect(to)
}
