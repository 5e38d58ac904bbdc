// Package ownaccounts keeps a member's accounts while its cluster is read-only.
//
// Such a cluster logs nothing of its own, so its leader cannot replicate a new password or a MysqlUser. Each member therefore
// applies the Secrets and the declaration to its own server, with the binlog off. Once the cluster has opened, its leader
// logs the accounts, for the sake of the members that were away: see mysql.Users.LogAccounts.
package ownaccounts

import (
	"cmp"
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// recheckInterval is how often a pass runs although nothing has changed, since a grant may wait for its table.
const recheckInterval = 15 * time.Second

var keeping = journal.Duty{
	Name:   "keeping its own accounts while the cluster is read-only",
	Advice: "A new password or MysqlUser may not work on this member. Fix the cause",
}

// Wanted is what the accounts are to be.
type Wanted struct {
	Accounts    mysql.BuiltinAccounts
	Declaration protocol.Declaration
	// Revision changes whenever Declaration does.
	Revision string
}

// Keeper belongs to the loop.
type Keeper struct {
	Journal *journal.Journal
	Wake    func()
	// StillDeclared is as in leader.Deps.
	StillDeclared func(ctx context.Context, revision string) (bool, error)

	run *run
}

// run is the work on one run of mysqld, in one term.
type run struct {
	instance *instance.Instance
	term     uint64
	// reconciler is used only by the running task.
	reconciler *mysql.AccountReconciler
	task       task.Slot[protocol.Declared]
	backoff    task.Backoff
	accounts   mysql.BuiltinAccounts
	revision   string
	// declared is the result of the last pass that succeeded.
	declared *protocol.Declared
}

// Update collects and starts the passes, for as long as the snapshot calls for them.
func (k *Keeper) Update(s election.Snapshot, in *instance.Instance, wanted Wanted) {
	if k.run != nil && (!s.KeepsOwnAccounts() || k.run.instance != in || k.run.term != s.Volume.Record.Term) {
		// A pass under way is not cancelled, because a statement that is cut off would leave the server's state unknown.
		k.run = nil
		k.Journal.Outcome(in.Context(), keeping, nil)
	}
	if !s.KeepsOwnAccounts() {
		return
	}
	users := in.Client.Users.Unlogged()
	if k.run == nil {
		k.run = &run{instance: in, term: s.Volume.Record.Term, reconciler: users.NewAccountReconciler()}
	}
	r := k.run
	k.collect(in)
	if r.declared != nil && in.View.Leading != nil && !in.View.Leading.Provisioned {
		in.ChangeLeading(func(leading *protocol.Leading) { leading.Provisioned = true })
		k.Wake()
	}
	changed := r.accounts != wanted.Accounts || r.revision != wanted.Revision || r.backoff.Last() != nil
	if r.task.Running() || r.backoff.Waiting() || !changed && !r.task.Due(recheckInterval) {
		return
	}
	r.accounts, r.revision = wanted.Accounts, wanted.Revision
	options := mysql.ReconcileOptions{OwnDatabase: s.Settings.Database, StillAsked: k.StillDeclared, Revoked: func(string, string) {}}
	r.task.Start(in.Context(), instance.CommitTimeout(s.Settings), k.Wake, func(ctx context.Context) (protocol.Declared, error) {
		provisioning := users.Provision(ctx, wanted.Accounts)
		if provisioning != nil && !errors.Is(provisioning, mysql.ErrPasswordKept) {
			return protocol.Declared{}, provisioning
		}
		declared, err := r.reconciler.Reconcile(ctx, wanted.Declaration, options)
		return declared, cmp.Or(err, provisioning)
	})
}

func (k *Keeper) collect(in *instance.Instance) {
	r := k.run
	result, ended := r.task.Collect()
	if !ended {
		return
	}
	k.Journal.Outcome(in.Context(), keeping, result.Err)
	if result.Err != nil && !errors.Is(result.Err, mysql.ErrPasswordKept) {
		r.backoff.Fail(result.Err)
		return
	}
	r.backoff.Reset()
	r.declared = &result.Value
}

// Declared returns the state of the declared users and databases on this member, or nil if that is not known.
func (k *Keeper) Declared() *protocol.Declared {
	if k.run == nil {
		return nil
	}
	return k.run.declared
}
