package mysql

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// firstBackoff is how long the reconciler waits before it sends a rejected statement again, because each attempt
	// costs a barrier. The backoff doubles with each rejection, up to maxBackoff.
	firstBackoff, maxBackoff = time.Minute, 24 * time.Hour

	// These keep the result small enough for a pod's annotation.
	maxFailures     = 50
	maxFailureBytes = 400
)

// AccountReconciler makes the server's users and databases match a declaration. It lives for one term as leader. Its
// calls must not overlap.
type AccountReconciler struct {
	users *Users
	// dropped holds the revisions of the entries that it has dropped. Each is dropped only once, because a user or
	// database that has the same name later is a new one that somebody has created.
	dropped map[string]bool
	// rejections holds the statements that failed and are in backoff.
	rejections map[attempt]rejection
}

// attempt identifies one statement, with its arguments, for the entry with this revision.
type attempt struct{ revision, statement string }

// rejection is the last failure of an attempt.
type rejection struct {
	err     error
	at      time.Time
	backoff time.Duration
}

// NewAccountReconciler returns a reconciler for a server that has just been promoted.
func (u *Users) NewAccountReconciler() *AccountReconciler {
	return &AccountReconciler{users: u, dropped: map[string]bool{}, rejections: map[attempt]rejection{}}
}

// ReconcileOptions is what Reconcile needs to know besides the declaration.
type ReconcileOptions struct {
	// OwnDatabase is the application's database from the cluster's spec. It is never dropped.
	OwnDatabase string
	// MixedSeries is true while some member runs another series of MySQL. That member's applier would stop at a
	// statement that only this series understands.
	MixedSeries bool
	// HoldUsers is true while the init files have not finished, so that no user may see the schema yet.
	HoldUsers bool
	// Revoked is told of each thing that has been taken from a user.
	Revoked func(user, what string)
	// StillAsked reports whether the declaration still has this revision. It is called just before a drop, which must
	// not rely on a declaration that may be out of date.
	StillAsked func(ctx context.Context, revision string) (bool, error)
}

// reconcilePass is the state of one call of Reconcile.
type reconcilePass struct {
	*AccountReconciler
	ReconcileOptions
	naming
	result protocol.Declared
	// entry is the entry that is being reconciled.
	entry protocol.Entry
	// changesDatabases is true while that entry is a database.
	changesDatabases bool
	// barrierPassed is set once a barrier has shown that the followers acknowledge commits.
	barrierPassed bool
}

// Reconcile makes the server match the declaration, and writes nothing where it already does. An entry that fails is
// listed in the result, and does not hold up the others. An error means that the state of every entry is unknown.
func (a *AccountReconciler) Reconcile(ctx context.Context, declaration protocol.Declaration, surroundings ReconcileOptions) (protocol.Declared, error) {
	naming, err := a.users.naming(ctx)
	r := &reconcilePass{AccountReconciler: a, ReconcileOptions: surroundings, naming: naming}
	maps.DeleteFunc(a.rejections, func(_ attempt, old rejection) bool { return time.Since(old.at) > 2*maxBackoff })
	if err == nil {
		r.changesDatabases = true
		err = r.reconcileDatabases(ctx, declaration.Databases)
		r.changesDatabases = false
	}
	if err == nil {
		err = r.reconcileUsers(ctx, declaration.Users)
	}
	return r.result, err
}

// temporaryFailure is a failure that ends without anyone's help, such as a grant on a table that the application has
// yet to create.
type temporaryFailure struct{ error }

// reconcileEntry runs the work for one entry, and records the outcome in the result. It returns an error only for a
// failure that is not the entry's own, such as a lost connection, which ends the pass.
func (r *reconcilePass) reconcileEntry(entry protocol.Entry, work func() error) error {
	var err error
	r.entry = entry
	if !r.dropped[entry.Revision] {
		err = work()
	}
	if err == nil {
		r.result.Applied = append(r.result.Applied, entry.Revision)
		if entry.Drop {
			r.dropped[entry.Revision] = true
		}
		return nil
	}
	waits := errors.As(err, new(temporaryFailure)) || errorNumber(err) == errLockTimeout
	if !waits && !errors.As(err, new(invalidEntry)) && !isPermanent(err) {
		return err
	}
	if len(r.result.Failures) < maxFailures {
		r.result.Failures = append(r.result.Failures, protocol.Failure{Revision: entry.Revision, Message: clip.Text(err.Error(), maxFailureBytes), Refused: !waits})
	}
	return nil
}

// invalidEntry is the failure of an entry that can never be applied as it is written.
type invalidEntry struct{ error }

// isPermanent reports whether the server rejected a statement for its content, and not because of the server's current
// state.
func isPermanent(err error) bool {
	switch errorNumber(err) {
	case 0, errLockTimeout, errDeadlock, errReadOnly, errInterrupted, errShuttingDown, errAccountCacheLock:
		return false
	}
	return true
}

// revoke takes something from an account. what is spelled as it follows REVOKE. A follower may have taken it
// already, while the cluster was read-only.
func (r *reconcilePass) revoke(ctx context.Context, what string, l login) error {
	err := r.write(ctx, "REVOKE IF EXISTS "+what+" FROM "+l.account())
	if err == nil {
		r.Revoked(l.user, what+" from "+l.account())
	}
	return err
}

// write runs a statement that replicates, unless the statement is in backoff. A statement that contains a quoted
// identifier must take no arguments, because the identifier may contain a "?".
func (r *reconcilePass) write(ctx context.Context, statement string, args ...any) error {
	key := attempt{r.entry.Revision, fmt.Sprintf("%q %#v", statement, args)}
	last := r.rejections[key]
	if time.Since(last.at) < last.backoff {
		return last.err
	}
	if r.users.unlogged && r.changesDatabases {
		return temporaryFailure{errors.New("waiting for the cluster to take writes")}
	}
	if !r.barrierPassed {
		if err := r.users.beforeWrites(ctx); err != nil {
			return errors.New(err.Error()) // drops the error number, so that the entry is not blamed
		}
		r.barrierPassed = true
	}
	if r.entry.Drop {
		if asked, err := r.StillAsked(ctx, r.entry.Revision); err != nil || !asked {
			return errors.Errorf("the drop of %q cannot be confirmed (%v)", r.entry.Name, err)
		}
	}
	err := r.users.write(ctx, statement, args...)
	if errorNumber(err) == errSyntax && len(args) > 0 {
		err = invalidEntry{errors.New("the server cannot parse it")} // the server's message would quote the password
	}
	err = errors.Wrap(err, clip.Text(statement, maxFailureBytes/2))
	if isPermanent(err) || errorNumber(err) == errLockTimeout || errors.As(err, new(invalidEntry)) {
		r.rejections[key] = rejection{err, time.Now(), min(max(2*last.backoff, firstBackoff), maxBackoff)}
	}
	return err
}
