package gateway_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/testkit"
)

var (
	seeds     = flag.Int("seeds", 4, "how many seeds the differential test runs on each release")
	firstSeed = flag.Int("seed", 1, "the first of those seeds")
	steps     = flag.Int("steps", 80, "how many operations each seed has")
)

// testDifferential runs random sessions through the gateway and against a plain server, with changes of leader between
// the statements. Every reply must be the same, byte for byte. The gateway must close a session that holds what it cannot
// carry, and may close no other, except where it could not know.
func testDifferential(t *testing.T, s *servers) {
	c := newCluster(t, s)
	c.change(func() { c.settings.HandoverGrace = 0 })
	var total tally
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s.both(t, differentialSchema)
		d := &differential{t: t, cluster: c, seed: seed, random: rand.New(rand.NewPCG(uint64(seed), 0)), tally: &total}
		d.capabilities = []wire.Capabilities{modern, classic, classic | wire.SessionTrack, classic | wire.DeprecateEOF}[seed%4]
		d.reconnect()
		for range *steps {
			d.step()
		}
		d.disconnect()
	}
	t.Logf("%d equal replies; %d changes of leader survived, and %d sessions closed", total.equal, total.survived, total.closed)
	if total.survived == 0 || total.closed == 0 {
		t.Error("the sessions were too tame to show anything")
	}
}

type tally struct{ equal, survived, closed int }

// differential is one session on each side, and what a reader of the manual would expect of it.
type differential struct {
	t            *testing.T
	cluster      *cluster
	seed         int
	random       *rand.Rand
	capabilities wire.Capabilities
	*tally
	history []string

	through, plain *client
	model
}

type model struct {
	statements []*prepared
	schema     string
	// pinned must be closed at a change, and mayBePinned can be. hidden is a pin that only an audit shows.
	pinned, mayBePinned, hidden bool
	// stuck is a pin that a reset does not end.
	stuck                                                  bool
	status                                                 wire.Status
	tablesLocked, nextTransactionSet, savepoint, unsettled bool
	// These results stayed on an earlier leader.
	diagnosticsLost, foundRowsLost, insertIDLost bool
	// mustClose and mayClose are the verdict of the last change, until a command shows what the gateway did.
	changed, mustClose, mayClose bool
}

// prepared is one statement, with its ID on each side.
type prepared struct {
	throughID, plainID                       uint32
	sql                                      string
	typesSent, charsetChanged, schemaChanged bool
}

func (d *differential) disconnect() {
	if d.through == nil {
		return
	}
	_, _ = d.through.socket.Close(), d.plain.socket.Close()
	// Their locks must be gone before the next session begins.
	for _, server := range []*server{d.cluster.pair, d.cluster.other} {
		eventually(d.t, "the session has ended", func() bool {
			return testkit.Value(d.t, server.root, "SELECT COUNT(*) FROM performance_schema.threads WHERE PROCESSLIST_USER = 'app'") == "0"
		})
	}
}

func (d *differential) reconnect() {
	d.disconnect()
	d.through, d.plain = connect(d.t, d.cluster.writes, d.capabilities), connect(d.t, d.cluster.other.address, d.capabilities)
	d.through.file, d.plain.file = localFile, localFile
	d.model, d.history = model{}, nil
	d.query("SELECT 1") // FOUND_ROWS() has no defined value before this
}

func (d *differential) fail(format string, arguments ...any) {
	d.t.Helper()
	d.t.Fatalf("seed %d: %s\nThe session so far:\n%s", d.seed, fmt.Sprintf(format, arguments...), strings.Join(d.history, "\n"))
}

func (d *differential) step() {
	defer func() {
		if recovered := recover(); recovered == errSessionClosed {
			d.closed++
			d.reconnect()
		} else if recovered != nil {
			panic(recovered)
		}
	}()
	d.maybeChangeLeader(8)
	operations[d.random.IntN(len(operations))](d)
}

// errSessionClosed unwinds an operation whose session the gateway has rightly closed.
var errSessionClosed = &wire.Error{Message: "closed"}

func (d *differential) maybeChangeLeader(oneIn int) { d.maybeChangeLeaderHolding(oneIn, false) }

// maybeChangeLeaderHolding is for a session that has a cursor or long data, if open is set.
func (d *differential) maybeChangeLeaderHolding(oneIn int, open bool) {
	if d.random.IntN(oneIn) != 0 || d.changed {
		return
	}
	busy := open || d.status.Has(wire.InTransaction) || d.tablesLocked || d.nextTransactionSet || d.savepoint
	d.changed, d.mustClose, d.mayClose = true, busy || d.pinned || d.stuck || d.hidden, d.mayBePinned
	d.diagnosticsLost, d.foundRowsLost = true, true
	// What only an audit shows can escape a crash. That limit has a test of its own.
	if d.hidden || d.random.IntN(4) != 0 {
		d.history = append(d.history, "-- handover")
		d.cluster.handOver()
		return
	}
	d.history = append(d.history, "-- crash")
	d.mayClose, d.insertIDLost = d.mayClose || d.unsettled, true
	d.cluster.park(d.cluster.idleMember()) // This takes a moment, in which the gateway finishes its own questions.
	d.cluster.crash()
}

func (c *cluster) idleMember() int { return 1 - c.leader }

// both sends a command to each side. It reports the plain server's reply.
func (d *differential) both(what string, through, plain []byte) (fromGateway, fromPlain reply) {
	d.history = append(d.history, fmt.Sprintf("%.200s", what))
	fromGateway, err := d.through.do(through)
	hasReply := through[0] != wire.ComCloseStatement && through[0] != wire.ComSendLongData
	switch {
	case err != nil && (len(fromGateway.messages) > 0 || isTimeout(err) || !d.mustClose && !d.mayClose):
		d.fail("the session broke after %d messages: %v", len(fromGateway.messages), err)
	case err != nil:
		panic(errSessionClosed)
	case hasReply && d.mustClose:
		d.fail("the session went on without its state")
	case hasReply && d.changed:
		d.survived++
	}
	if hasReply {
		d.changed, d.mayClose = false, false
	}
	fromPlain = testkit.Must(d.plain.do(plain))(d.t)
	d.compare(through[0], fromGateway, fromPlain)
	if fromPlain.failure == nil && hasReply && through[0] != wire.ComPrepare {
		d.status = fromPlain.status
	}
	return fromGateway, fromPlain
}

func (d *differential) compare(command byte, got, want reply) {
	if len(got.messages) != len(want.messages) {
		d.fail("got %.300q\nwant %.300q", got.messages, want.messages)
	}
	for i := range want.messages {
		a, b := got.messages[i], want.messages[i]
		switch last := i == len(want.messages)-1; {
		case command == wire.ComPrepare && i == 0 && want.failure == nil:
			a, b = a[wire.StatementIDEnd:], b[wire.StatementIDEnd:]
		case last && want.failure != nil && command != wire.ComQuery && command != wire.ComPrepare:
			a, b = a[:min(len(a), 9)], b[:9] // The text may have a statement's ID.
		}
		if !bytes.Equal(a, b) {
			d.fail("message %d is %.300q, want %.300q", i, a, b)
		}
	}
	d.equal++
}

// query reports whether the statement succeeded.
func (d *differential) query(sql string) bool {
	command := wire.EncodeQuery(sql, d.capabilities)
	_, r := d.both(sql, command, command)
	d.diagnosticsLost = false
	if _, used, uses := strings.Cut(sql, "USE "); uses {
		d.noteSchema(strings.Split(used, ";")[0])
	}
	for _, p := range d.statements {
		p.charsetChanged = p.charsetChanged || strings.Contains(sql, "SET NAMES") || strings.Contains(sql, "SET CHARACTER")
	}
	if r.failure == nil && strings.HasPrefix(sql, "SELECT") {
		d.foundRowsLost = false
	}
	if r.failure != nil && !d.status.Has(wire.Autocommit) || strings.Contains(sql, ";") {
		d.refreshStatus()
	}
	return r.failure == nil
}

func (d *differential) noteSchema(schema string) {
	if schema == "app3" || schema == cmp.Or(d.schema, "app") { // there is no app3
		return
	}
	d.schema = schema
	for _, p := range d.statements {
		p.schemaChanged = true
	}
}

// refreshStatus asks the plain server alone whether a transaction is open, which an error does not say.
func (d *differential) refreshStatus() {
	d.status = testkit.Must(d.plain.do([]byte{wire.ComSetOption, 0, 0}))(d.t).status
	command := []byte{wire.ComSetOption, 0, 0}
	d.both("(multi-statements on)", command, command)
}

func (d *differential) pick(choices ...string) string { return choices[d.random.IntN(len(choices))] }
