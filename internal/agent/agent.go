package agent

import (
	"context"

	"risso.dev/mysql-operator/internal/agent/archiving"
	"risso.dev/mysql-operator/internal/agent/config"
	"risso.dev/mysql-operator/internal/agent/disk"
	"risso.dev/mysql-operator/internal/agent/follower"
	"risso.dev/mysql-operator/internal/agent/inputs"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/leader"
	"risso.dev/mysql-operator/internal/agent/lease"
	"risso.dev/mysql-operator/internal/agent/ownaccounts"
	"risso.dev/mysql-operator/internal/agent/peers"
	"risso.dev/mysql-operator/internal/agent/rebuild"
	"risso.dev/mysql-operator/internal/agent/report"
	"risso.dev/mysql-operator/internal/agent/standby"
	"risso.dev/mysql-operator/internal/agent/supervisor"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/agent/volume"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// identity says which member this is.
type identity struct {
	names              protocol.Names
	namespace, pod, ip string
	// pool is empty unless the member is a read replica.
	pool string
}

// agent connects the parts of one member. Only the loop's goroutine uses it.
type agent struct {
	self identity
	// stop ends when the pod is told to stop.
	stop context.Context
	// wake makes the loop take another turn.
	wake    task.Signal
	journal *journal.Journal
	// starts spaces out the attempts to get mysqld running, and clones the attempts to clone. The supervisor and the
	// rebuilder count the failures. A backoff is reset early when the cause of its failures may be gone.
	starts, clones *task.Backoff

	// These are set during the startup.
	probes  *probeServer
	hub     *peers.Hub
	cluster *kube.Cluster
	inputs  *inputs.Reader
	server  mysqld.Server
	volume  *volume.State

	// These are set by assemble.
	disk         *disk.Watch
	usage        disk.Usage
	lease        *lease.Client
	config       *config.Chooser
	reconfigurer *config.Reconfigurer
	supervisor   *supervisor.Supervisor
	rebuilder    *rebuild.Rebuilder
	follower     follower.Follower
	leader       *leader.Leader
	latest       *leader.Latest
	source       *standby.Follower
	ownAccounts  *ownaccounts.Keeper
	archiver     *archiving.Archiver
	gapFiller    *archiving.GapFiller
	reporter     *report.Reporter

	// pods holds the other members' pods, as of this turn's snapshot.
	pods kube.Pods
}

func newAgent(stop context.Context, self identity) *agent {
	return &agent{self: self, stop: stop, wake: task.NewSignal(), journal: new(journal.Journal), starts: new(task.Backoff), clones: new(task.Backoff)}
}

// assemble makes the parts that the loop drives. Several keep a copy of a.server, so that must be complete by now.
func (a *agent) assemble() {
	names, pod, wake := a.self.names, a.self.pod, a.wake.Wake
	a.disk = disk.NewWatch(pod, a.journal)
	a.lease = lease.NewClient(a.cluster)
	a.config = config.NewChooser(a.server, a.journal, wake)
	a.reconfigurer = config.NewReconfigurer(pod, a.server, a.config, a.journal, wake)
	a.supervisor = supervisor.New(supervisor.Deps{
		Pod: pod, Server: a.server, Volume: a.volume, Config: a.config, Journal: a.journal, Wake: wake, Starts: a.starts,
	})
	a.rebuilder = rebuild.New(rebuild.Deps{
		Names: names, Pod: pod, Server: a.server, Supervisor: a.supervisor, Volume: a.volume, Config: a.config, Journal: a.journal,
		Starts: a.starts, Clones: a.clones,
	})
	a.follower = follower.Follower{Pod: pod, Server: a.server, Volume: a.volume, Journal: a.journal}
	a.latest = new(leader.Latest)
	a.leader = leader.New(leader.Deps{
		Names: names, Pod: pod, Latest: a.latest, Journal: a.journal, Wake: wake, StillDeclared: a.cluster.Declares,
		BinlogIndex: a.server.Volume.BinlogIndex(), InitFiles: a.cluster.InitFiles,
	})
	a.source = standby.New(standby.Deps{Cluster: a.self.namespace + "/" + string(names), TempDir: a.server.TempDir, Journal: a.journal, Wake: wake})
	a.ownAccounts = &ownaccounts.Keeper{Journal: a.journal, Wake: wake, StillDeclared: a.cluster.Declares}
	paths := archiving.Paths{BinlogIndex: a.server.Volume.BinlogIndex(), TempDir: a.server.TempDir}
	a.archiver, a.gapFiller = archiving.NewArchiver(paths), archiving.NewGapFiller(paths, a.journal)
	a.reporter = report.NewReporter(pod, a.journal, a.probes.metrics)
}
