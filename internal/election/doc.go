// Package election makes every decision about leadership: who leads, who may acknowledge a write, and how a member rejoins.
//
// The package is pure: it does no I/O and has no clock. Each member's agent runs the same loop. It observes its member
// into a [Snapshot], has [Advance] update the snapshot's [Timers], sends [Snapshot.Status] to its peers, and carries out
// the one [Action] that [Next] returns.
//
// The promise is that a write which a client saw succeed is never lost. It rests on MySQL's semi-synchronous replication,
// and on compare-and-swap of the record (a [protocol.Record]) in a Kubernetes Lease. Durations only decide when to try
// something, with one exception: the leader lease, which prevents stale reads. docs/design/failover.md describes the
// protocol for those who run a cluster.
//
// # Words
//
// A voter is a copy of the data that the record lists. The record's acks is the number of followers that must hold a
// write before it succeeds. A member holds a transaction that it has executed, or has in its relay log, and its backlog
// is what it holds and has not executed. The lineage is the set of transactions that belong to the cluster's history, and
// any other transaction is errant. A handover is a planned change of leader, and a failover is an unplanned one.
//
// # The groups
//
// next.go holds the order of the rules, and is the place to start. The rules themselves are methods of small types, the
// groups. A group's fields list all that it can see, and it uses only groups that come before it in this list. A star
// marks the files that state an invariant, with a worked example.
//
//	Facts and shared questions
//	  self           self.go           this member's pod, volume, saved record and mysqld
//	  spec           spec.go           what the cluster's spec asks for
//	  timeouts       timeouts.go       how long a stall may last
//	  roster         peers.go          which peers are present, and what they say
//	  leaseView      lease.go        * reading, saving and confirming the record
//	Who holds the writes, and whose data can be trusted
//	  quorum         quorum.go       * which votes count, and whether they are enough
//	  followerSet    followers.go      which followers acknowledge a leader's commits
//	  leaderLease    leaderlease.go  * how long a leader may stay open to clients
//	  errantGTIDs    errant.go       * transactions outside the lineage
//	  tableCopies    tables.go       * rows that differ although the GTIDs do not (and onlycopy.go)
//	  fitness        fitness.go        whether this member needs a rebuild
//	  archiving      archiving.go    * what may go to the binlog archive
//	Getting a record, data and a running mysqld
//	  recovery       recovery.go     * founding a cluster, and replacing a lost record
//	  forcer         force.go          force-leader
//	  joiner         join.go           from an empty volume to a clone
//	  rebuilder      rebuild.go      * when a member gives up its data
//	  rejoiner       rejoin.go       * starting mysqld, and rewinding a deposed leader
//	Following
//	  detector       detector.go       suspecting the leader, and opening an election
//	  applier        applier.go        restarting and unblocking the applier
//	  receiver       receiver.go       connecting to the leader
//	  volumeMarks    marks.go          setting and clearing the warnings on the volume
//	Leading
//	  instanceLocks  locks.go          clients that lock the whole instance
//	  voterChanges   voters.go       * adding and removing voters, and changing acks
//	  credentials    credentials.go  * who may replicate and acknowledge
//	  clientGate     clients.go      * when a server lets clients in
//	  stalls         stall.go          commits that do not return
//	Standbys, read-only clusters and read replicas
//	  upstream       upstream.go       comparing this server with its source
//	  standby        standby.go      * applying a source's transactions
//	  promotion      promotion.go    * when a cluster may take writes, and ceding the right to
//	  modeChanges    modes.go        * the election that changes who writes
//	  readReplica    replica.go      * a member of a pool
//	Handing over
//	  succession     succession.go     why a leader would hand over, and to whom
//	  longWrites     longwrites.go     writes that a handover waits for
//	  handover       handover.go       draining, and opening the election
//	  throttler      throttle.go       slowing commits to bound the successor's backlog
//	  requests       requests.go       the outcomes of an administrator's requests
//	  stopper        stop.go         * killing and shutting down mysqld
//	Electing
//	  candidates     candidates.go   * who may win, best first
//	  elector        elect.go        * fencing, voting and recording the win
//	  winner         winner.go         from the win to a writable server
//	Telling the others
//	  reporter       status.go         the member's status and role
//
// groups.go builds the groups from a snapshot. advance.go computes the timers, with the help of two meters: backlog.go
// measures the applier, and throttlecontrol.go steers the throttle. queries.go has the agent's other questions.
//
// # A failover, step by step
//
// m-0, m-1 and m-2 are the voters, acks is 1, and m-0 leads in term 5. Writes 1-10 are on all three. Write 11 has succeeded,
// and is on m-0 and m-1. Write 12 is only in the binlog of m-0, and its client is waiting. Now m-0 is cut off.
//
//  1. No follower echoes the heartbeats of m-0. After 7/8 of the election timeout its leader lease runs out, and it closes
//     its clients' sessions (clientGate.openOrCloseLeader).
//  2. After the whole timeout, m-1 and m-2 each suspect m-0, and say so in their statuses (detector.suspicion). Two voters
//     are a quorum, so one of them updates the record to term 6 with no leader (detector.replaceLeader).
//  3. Both save that record (leaseView.saveRecord). Each is fenced, and votes with what it holds (elector.elect): m-1 with
//     1-11, and m-2 with 1-10. Nobody can acknowledge write 12 any more.
//  4. Two votes are enough (quorum.reached), and neither voter still backs m-0 (lastLeaderClosed). Only m-1 holds all that
//     the votes show (candidates.ranked). It records itself as the leader, and 1-11 as the lineage (elector.claimWin).
//  5. m-1 applies its backlog, and is promoted with a replication credential for m-2 (winner.takeOver). The leader
//     Service moves to it, but it stays closed to clients.
//  6. m-2 holds nothing errant, so it follows m-1 (receiver.follow). Once it has received write 11, m-1 lets clients in
//     (clientGate.openOrCloseLeader). The failover is over.
//  7. The network heals. m-0 learns of term 6, and kills its mysqld (stopper.killIfUnsafe). It takes a new server_uuid,
//     truncates write 12 off its binlog, and starts mysqld (rejoiner.restart). It never stopped being a voter, so m-1
//     admits it (credentials.admit), and it follows.
//
// # Adding a rule
//
// A rule is a method that returns an Action, or nil if it has nothing to do. It keeps no state and must expect to be asked
// again, because any action can fail.
//
//  1. Write it in the group whose job it is. If it needs another group, add that as a field, and pass it in newGroups. If
//     that group comes later in the list above, the rule belongs in a later group, or in a new one.
//  2. Put it into one of the lists in next.go. Its position is its priority.
//  3. A new fact goes into [Snapshot] or [Mysqld], and a new duration into [Timers] and advance.go. A new action goes into
//     action.go, and both the agent and the simulation (sim_actions_test.go) must carry it out.
//  4. Members of two releases run side by side during an upgrade. If the rule needs the other members to know it too, make
//     it depend on a feature (see [protocol.Settings.Enables]).
//
// Test it in up to three ways:
//
//   - A table shows what the rule decides. A row changes a healthy cluster, and names the action that one member must
//     take. See checkDecisions in fixture_test.go, and TestSwitchover for an example. These tests take milliseconds.
//   - The simulation shows that the rule breaks no invariant, and that the cluster still recovers. It drives these rules
//     through random faults, and sim_ledger_test.go checks the invariants after every event. Add the fault that calls for
//     the rule to allFaults, and have checkCoverage demand that the rule is reached. To replay a failed run with its trace,
//     use: go test ./internal/election -run 'TestSimulation$' -seed=N
//   - An ablation shows that a safety rule is needed. A row of TestSimulationMissesNoRule takes the rule out, and passes only
//     if the simulation then finds the violation that the rule prevents.
package election
