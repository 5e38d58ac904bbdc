// Package agent is the first process of each member's pod. It runs mysqld, tells package election what is so, and
// carries out what that package decides.
//
// # The loop
//
// Start with loop.go. Each turn of the loop has four steps:
//
//  1. Observe (observe.go): collect the results of tasks, probe mysqld, and build an election.Snapshot.
//  2. Decide: election.Next turns the snapshot into one action. Before that, the peers and the proxies are told the news.
//  3. Act (act.go): hand the action to the part that carries it out. If that succeeds, the next turn begins at once.
//  4. Report (report.go): if there was nothing to do or the action failed, publish where the member stands, and sleep
//     until something wakes the loop or the next probe is due.
//
// startup.go holds what comes before the first turn, and agent.go puts the parts together. proxies.go lets HAProxy and
// the gateways finish their clients' work before a member closes its sessions.
//
// # The parts
//
// Each part is a package that owns its state. None can reach the agent, and each uses only parts further down this list.
//
//	report      the report, readiness, metrics, and the route for the proxies
//	gateways    the gateways that listen, the parking of their sessions, and the audit of those
//	rebuild     initialising the data directory, cloning, and truncating the binlog
//	supervisor  mysqld's process: starting, killing and shutting down
//	leader      the term state, replication credentials, handover, accounts, and the guard of the leader lease
//	standby     following a source: the relay's life, and mysqld's channel from it
//	relay       passing a source's committed transactions to mysqld
//	ownaccounts a member's accounts while the cluster is read-only
//	follower    fencing the server for a vote, and following a leader
//	config      validating and choosing my.cnf, and applying a new one online
//	instance    one run of mysqld: its view, its role, and the probes that keep the view current
//	archiving   copying binlogs to the archive
//	lease       the view of the Lease, and updates to the record
//	inputs      the settings, passwords and certificates that the operator provides
//	volume      the member's state on its volume
//	disk        the room left on that volume
//	unlogged    the leader's watch for writes made with the binlog off
//	kube        the API server: watches, the pod's labels, and the leader Service
//	peers       the streams of status between the agents
//	exporter    mysqld_exporter's way to mysqld
//	lag         how far a copy is behind the leader
//	journal     log lines, Events, and the failures that the report lists
//	task        running work in the background
//
// # Goroutines
//
// The loop's goroutine owns the state of every part, unless a field says otherwise, so the parts have no locks. The loop
// waits only for calls on the Lease, for the volume, briefly for a probe or a proxy, and for statements that change the server.
// Work that may take longer, or that waits for a follower's acknowledgement, is a task in a task.Slot. A task
// leaves the loop's state alone: it returns a result, which the loop collects on a later turn.
//
// These goroutines run beside the loop, and share with it only journal.Outcome and what is listed:
//
//	kube's watches and workers  the newest objects, and what the loop wants written (atomic)
//	peers' streams              each peer's status (under the hub's lock)
//	the probe server            readiness and the turn's deadline (atomic); metrics, the route and the gateways (under their own locks)
//	disk.Watch.KeepMeasuring    the newest measurement (atomic)
//	disk.Usage.KeepCounting     the size of the files (atomic)
//	Instance.KeepPrechecking    the newest upgrade precheck (atomic)
//	leader.GuardLease           reads leader.Latest, and may close mysqld to clients
//	unlogged's watcher          reads leader.Latest, and publishes a Finding (atomic)
//	leader's init files         the name of the file that is running (atomic)
//	archiving's tasks           read what they may copy, and publish how far they are (atomic)
//	the relay                   reads its orders, and publishes what it knows of the source (under its lock)
//	exporter.Relay              nothing
package agent
