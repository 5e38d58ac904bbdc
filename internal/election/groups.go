package election

// groups holds every group of rules, built from one snapshot. A group points only at groups that are listed above it,
// and has no other way to reach the snapshot. TestGroupsDependOneWay enforces that order.
//
// Only Next, Advance and the methods of Snapshot see the whole of this struct.
type groups struct {
	// The facts, and the questions that most groups ask of them.
	self     self
	spec     spec
	timers   Timers
	timeouts timeouts
	peers    roster
	lease    leaseView

	// Who holds the writes, and whose data can be trusted.
	quorum      quorum
	followers   followerSet
	leaderLease leaderLease
	errant      errantGTIDs
	tables      tableCopies
	fitness     fitness
	archiving   archiving

	// Getting a record, data and a running mysqld.
	recovery  recovery
	forcer    forcer
	joiner    joiner
	rebuilder rebuilder
	rejoiner  rejoiner

	// Following.
	detector detector
	applier  applier
	receiver receiver
	marks    volumeMarks

	// Leading.
	locks       instanceLocks
	voters      voterChanges
	credentials credentials
	clients     clientGate
	stalls      stalls
	succession  succession

	// Standbys, read-only clusters and read replicas.
	upstream  upstream
	standby   standby
	promotion promotion
	modes     modeChanges
	replica   readReplica

	// Handing over.
	longWrites longWrites
	handover   handover
	throttler  throttler
	requests   requests
	stopper    stopper

	// Electing.
	candidates candidates
	elector    elector
	winner     winner

	// Telling the others.
	reporter reporter
}

// newGroups gives each group the facts and the groups that it needs. It decides nothing, and costs one allocation.
func newGroups(s Snapshot) *groups {
	g := &groups{self: newSelf(s), spec: spec{s.Settings}, timers: s.Timers}
	g.timeouts = timeouts{&g.self, &g.spec, &g.timers, s.SyncTime}
	g.peers = roster{&g.self, &g.spec, &g.timers, s.Peers, s.Lease.Record}
	g.lease = leaseView{s.Lease, &g.self, &g.peers}
	self, spec, timers, timeouts, peers, lease := &g.self, &g.spec, &g.timers, &g.timeouts, &g.peers, &g.lease

	g.quorum = quorum{self, peers}
	g.followers = followerSet{self, spec, timers, peers}
	g.leaderLease = leaderLease{self, spec, timers, peers}
	g.errant = errantGTIDs{self, spec, peers, &g.followers}
	g.tables = tableCopies{self, peers}
	g.fitness = fitness{self, spec, timers, peers, &g.errant, &g.tables}
	g.archiving = archiving{self, peers, lease, &g.followers, &g.fitness}

	g.recovery = recovery{self, spec, peers, lease, &g.quorum, s.Nonce}
	g.forcer = forcer{self, spec, timers, lease, &g.followers, &g.errant, &g.recovery}
	g.joiner = joiner{self, peers, lease, &g.recovery, s.Unstartable}
	g.rebuilder = rebuilder{self, spec, timers, peers, &g.errant, &g.fitness, &g.joiner}
	g.rejoiner = rejoiner{self, spec, timers, timeouts, peers, s.Nonce}

	g.detector = detector{self, spec, timers, timeouts, peers, lease, &g.quorum}
	g.applier = applier{self, spec, timers, peers, &g.tables}
	g.receiver = receiver{self, spec, timers, peers, &g.fitness}
	g.marks = volumeMarks{self, timers, &g.errant, &g.receiver}

	g.locks = instanceLocks{self, timers, peers, &g.followers}
	g.voters = voterChanges{self, spec, timers, timeouts, peers, lease, &g.followers, &g.locks}
	g.credentials = credentials{self, spec, peers, lease, &g.followers, &g.locks, &g.voters}
	g.clients = clientGate{self, spec, timers, peers, lease, &g.followers, &g.leaderLease}
	g.stalls = stalls{self, spec, timers, timeouts, peers, &g.followers}

	g.upstream = upstream{self, spec}
	g.standby = standby{self, spec, timers, lease, &g.upstream}
	g.promotion = promotion{self, spec, timers, peers, lease, &g.upstream, &g.standby}
	g.modes = modeChanges{self, spec, timers, peers, lease, &g.followers, &g.errant, &g.promotion, &g.succession, s.Nonce}
	g.replica = readReplica{self, spec, timers, peers, &g.tables, &g.joiner, &g.upstream, &g.applier}

	g.succession = succession{self, spec, timers, peers, lease, &g.followers, &g.errant}
	g.longWrites = longWrites{self, spec, timers}
	g.handover = handover{self, spec, timers, lease, &g.succession, &g.longWrites}
	g.throttler = throttler{self, spec, timers, &g.followers, &g.succession}
	g.requests = requests{self, spec, timers, peers, &g.followers, &g.errant, &g.promotion, &g.succession, &g.longWrites}
	g.stopper = stopper{self, spec, timers, timeouts, peers, lease, &g.succession}

	g.candidates = candidates{self, spec}
	g.elector = elector{self, spec, timers, peers, &g.quorum, &g.applier, &g.modes, &g.candidates}
	g.winner = winner{self, spec, timers, peers, lease, &g.followers, &g.applier, &g.credentials}

	g.reporter = reporter{
		self, timers, timeouts, lease, &g.followers, &g.leaderLease, &g.errant, &g.fitness, &g.rebuilder, &g.detector, &g.replica, &g.throttler,
	}
	return g
}
