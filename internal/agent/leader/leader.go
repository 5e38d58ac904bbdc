// Package leader is what the agent does only while its mysqld leads: it gives out replication credentials, hands over,
// reconciles the accounts, loads the time zones, runs the scheduled events, keeps outside replicas out, and closes the
// server when its leader lease runs out.
package leader

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/agent/unlogged"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/scheduled"
	"risso.dev/mysql-operator/internal/sqlscript"
)

// recheckInterval is how often a leader looks whether its accounts were changed by hand. It only reads, unless they were.
const recheckInterval = 15 * time.Second

// Deps is what a Leader works with.
type Deps struct {
	Names   protocol.Names
	Pod     string
	Latest  *Latest
	Journal *journal.Journal
	Wake    func()
	// BinlogIndex is the path of the file that lists the binlogs.
	BinlogIndex string
	// StillDeclared asks the API server itself whether the declaration has an entry of this revision.
	StillDeclared func(ctx context.Context, revision string) (bool, error)
	// InitFiles reads the files of spec.mysqlOpts.initSQL from the API server.
	InitFiles func(ctx context.Context, files []protocol.InitFile) ([]sqlscript.File, error)
}

// Leader belongs to the loop. Apart from Promote, NoteReaders and ProvisionFailure, its methods are only for an instance that leads.
type Leader struct {
	deps        Deps
	term        *termState
	provisioner provisioner
	readers     knownReaders
}

// termState is what the leader keeps for one term.
//
// Each promotion makes a new one, so the result of a task never crosses from one term into another. For example, a
// member starts to reconcile the declared users in term 4, steps down, and leads again in term 6. The old task ends
// in a slot that nobody reads any more, and term 6 reconciles the users afresh.
type termState struct {
	// ctx ends when the server stops leading.
	ctx context.Context
	// unlogged is nil in a read-only term.
	unlogged *unlogged.Watch
	logger   accountLogger
	declared declaredAccounts
	zones    zoneLoader
	events   scheduledEvents
	mover    readerMover
	covering task.Slot[gtid.Set]
	initSQL  initRunner
	// keepingOut replicates what ShutOut has done on this server alone.
	keepingOut task.Slot[task.None]
	// outsiders holds when each outside replica was last named in an Event, by its user and host.
	outsiders map[protocol.Session]time.Time
}

// New returns the leader's part of a member that does not lead yet.
func New(deps Deps) *Leader {
	return &Leader{deps: deps, provisioner: provisioner{wake: deps.Wake, placeholder: password.New()}}
}

// Promote makes the server lead, but leaves it closed to clients. knownUnlogged lists the tables that were changed
// with the binlog off in its earlier terms.
func (l *Leader) Promote(ctx context.Context, in *instance.Instance, action election.Promote, knownUnlogged []string) error {
	// A follower that holds Executed holds every write that has been acknowledged so far, because this server has logged
	// nothing since the election. That makes it the credentials' Floor.
	credentials, passwords := newCredentials(action.Admissions, in.View.Executed)
	var err error
	if action.ReadOnly {
		err = in.Client.Leader.PromoteReadOnly(ctx, action.Acks, passwords, action.Sign)
	} else {
		err = in.Client.Leader.Promote(ctx, action.Acks, passwords)
	}
	if err != nil {
		return instance.HalfDone(err)
	}
	term := in.BecomeLeader(protocol.Leading{Term: action.Term, Acks: action.Acks, Credentials: credentials, Closed: true, ReadOnly: action.ReadOnly})
	l.term = &termState{
		ctx:       term,
		declared:  declaredAccounts{reconciler: in.Client.Users.NewAccountReconciler()},
		outsiders: map[protocol.Session]time.Time{},
	}
	if !action.ReadOnly {
		l.term.unlogged = unlogged.Start(term, in.Client, l.deps.Latest.surroundings, l.deps.Wake)
	}
	l.term.events.keeper = &scheduled.Keeper{Client: in.Client, ServerUUID: in.View.UUID, BinlogIndex: l.deps.BinlogIndex, Witnesses: l.deps.Latest.witnesses}
	l.provisioner.beginTerm(in.View.Run)
	in.View.Unlogged, in.View.Sign, in.View.Unwatched = knownUnlogged, action.Sign, 0
	return nil
}

// CollectTasks puts into the view what the term's tasks have found.
func (l *Leader) CollectTasks(in *instance.Instance, settings protocol.Settings) {
	if !in.View.Leading.ReadOnly {
		l.collectUnlogged(in, settings)
	}
	l.collectKeepingOut()
	l.collectCovering(in)
}

// ReconcileAccounts collects and starts the tasks that keep the accounts as they should be: the declared ones, those
// of outside replicas, and the ones in the Secrets. The time zones come before the last of these.
func (l *Leader) ReconcileAccounts(s election.Snapshot, in *instance.Instance, accounts mysql.BuiltinAccounts, declaration string, users []protocol.User) error {
	if logged := l.logAccounts(s, in, accounts, users); !logged {
		return nil
	}
	l.reconcileDeclared(s, in, declaration)
	l.reconcileInitSQL(s, in, accounts.RootPassword, declaration)
	l.keepOutsidersOut(s, in)
	if tried := l.loadZones(s, in); !tried {
		return nil
	}
	return l.provisioner.reconcile(s, in, accounts)
}

// ProvisionFailure returns why the accounts in the Secrets could not be put in place the last time, in any term.
func (l *Leader) ProvisionFailure() error { return l.provisioner.failure }

// Declared returns the state of the declared users and databases, or nil if that is not known.
func (l *Leader) Declared() *protocol.Declared { return l.term.declared.state }
