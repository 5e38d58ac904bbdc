package election_test

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
)

// transaction is one commit. Its payload is unique in a run, even if its GTID is not.
type transaction struct {
	payload int
	uuid    string
	gtid    gtid.Set
	// awaited is true if a client is told when it commits.
	awaited bool
	// errant is true if an administrator made it on a follower.
	errant bool
	// harmless is true if it changed no data.
	harmless bool
	// committedAt is when it was first logged.
	committedAt time.Duration
	// applyCost is how long it takes an applier.
	applyCost time.Duration
}

// transactions is a set of payloads.
type transactions []bool

func (t transactions) has(txn *transaction) bool { return txn.payload < len(t) && t[txn.payload] }

func (t *transactions) add(txn *transaction) {
	for len(*t) <= txn.payload {
		*t = append(*t, false)
	}
	(*t)[txn.payload] = true
}

func gtidsOf(txns []*transaction) gtid.Set {
	var set gtid.Builder
	for _, txn := range txns {
		set.Add(txn.uuid, "", txn.gtid.Last(txn.uuid))
	}
	return set.Build()
}

// disk is a member's volume: what outlives its processes.
type disk struct {
	volume election.Volume
	// formerID is the voter id that was last given up. Only an ablation uses it again.
	formerID string
	data
}

// data is mysqld's data directory.
type data struct {
	// binlog is always synced. The first `committed` of it are in the engine, and the first `purged` can be sent no more.
	binlog            []*transaction
	committed, purged int
	// relay is what is yet to be applied. The first `synced` of it outlive the host.
	relay  []*transaction
	synced int
	// broken makes the applier fail.
	broken bool

	// These follow from the logs.
	holds                          transactions
	executed, received, purgedGTID gtid.Set
}

// reindex must follow any change that takes something out of a log.
func (d *data) reindex() {
	d.holds = nil
	for _, txn := range d.all() {
		d.holds.add(txn)
	}
	d.executed, d.received, d.purgedGTID = gtidsOf(d.binlog[:d.committed]), gtidsOf(d.relay), gtidsOf(d.binlog[:d.purged])
}

func (d *data) all() []*transaction { return slices.Concat(d.binlog, d.relay) }

func (d *data) held() gtid.Set { return d.executed.Union(d.received) }

func (d *data) waiting() bool { return d.committed < len(d.binlog) }

func (d *data) log(txn *transaction) {
	d.binlog = append(d.binlog, txn)
	d.holds.add(txn)
}

// commitUpTo returns the transactions that it put in the engine.
func (d *data) commitUpTo(position int) []*transaction {
	if position <= d.committed {
		return nil
	}
	done := d.binlog[d.committed:position]
	d.committed, d.executed = position, d.executed.Union(gtidsOf(done))
	return done
}

func (d *data) receive(txn *transaction) {
	d.relay, d.received = append(d.relay, txn), d.received.Union(txn.gtid)
	d.holds.add(txn)
}

func (d *data) applyNext() {
	d.binlog = append(d.binlog, d.relay[0])
	d.relay, d.synced = d.relay[1:], max(d.synced-1, 0)
	d.commitUpTo(len(d.binlog))
}

func (d *data) syncRelayLog() { d.synced = len(d.relay) }

func (d *data) purge(position int) {
	d.purged = max(d.purged, position)
	d.purgedGTID = gtidsOf(d.binlog[:d.purged])
}

// truncateBinlog ends the binlog at the first transaction of tail, and returns how many transactions that undid. Those
// that the engine has committed stay executed, and only leave the binlog.
func (d *data) truncateBinlog(tail gtid.Set) int {
	first := slices.IndexFunc(d.binlog, func(txn *transaction) bool { return tail.Contains(txn.gtid) })
	if first < 0 || !tail.Contains(gtidsOf(d.binlog[first:])) {
		return 0
	}
	if first < d.committed {
		first, d.purged = d.committed, d.committed
	}
	undone := len(d.binlog) - first
	d.binlog = slices.Clone(d.binlog[:first])
	d.reindex()
	return undone
}

// clone returns a copy of the engine, which comes with no logs.
func (d *data) clone() data {
	copied := data{binlog: slices.Clone(d.binlog[:d.committed]), committed: d.committed, purged: d.committed}
	copied.reindex()
	return copied
}

// nextNumber numbers as MySQL does: by what the server has, and not by what it once had.
func (d *data) nextNumber(uuid string) int64 {
	return d.executed.Union(gtidsOf(d.binlog[d.committed:])).Last(uuid) + 1
}
