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
	// firstRest is how long a statement that was refused is not sent again, because each try costs a barrier. It then
	// doubles each time.
	firstRest, longestRest = time.Minute, 24 * time.Hour

	// These keep the answer small enough for a pod's annotation.
	maxFailures     = 50
	maxFailureBytes = 400
)

// AccountReconciler keeps the declared users and databases in place, for one leadership. Its calls must not overlap.
type AccountReconciler struct {
	client *Client
	// dropped holds the revisions that it has dropped. What has the name now is somebody's new one.
	dropped  map[string]bool
	refusals map[attempt]refusal
}

// attempt is a statement, with its arguments, for the entry of this revision.
type attempt struct{ revision, statement string }

type refusal struct {
	err  error
	at   time.Time
	rest time.Duration
}

// NewAccountReconciler returns a keeper for a server that has just been promoted.
func (c *Client) NewAccountReconciler() *AccountReconciler {
	return &AccountReconciler{client: c, dropped: map[string]bool{}, refusals: map[attempt]refusal{}}
}

// Surroundings is what a keeper must know besides the declaration.
type Surroundings struct {
	// OwnDatabase is the cluster's, which is never dropped.
	OwnDatabase string
	// MixedSeries is true while a member runs another series, whose applier would stop at what only this one knows.
	MixedSeries bool
	// StillAsked is called just before a drop, which must not rest on a declaration that may be out of date.
	StillAsked func(ctx context.Context, revision string) (bool, error)
}

// round is one pass over a declaration.
type round struct {
	*AccountReconciler
	Surroundings
	naming
	answer protocol.Declared
	// entry is the one at hand.
	entry protocol.Entry
	// secured is set once a barrier has shown that followers acknowledge.
	secured bool
}

// Reconcile makes the server match the declaration, and writes nothing where it does.
// One entry that fails holds back no other; an error means that nothing is known of any.
func (k *AccountReconciler) Reconcile(ctx context.Context, declaration protocol.Declaration, surroundings Surroundings) (protocol.Declared, error) {
	naming, err := k.client.naming(ctx)
	r := &round{AccountReconciler: k, Surroundings: surroundings, naming: naming}
	maps.DeleteFunc(k.refusals, func(_ attempt, old refusal) bool { return time.Since(old.at) > 2*longestRest })
	if err == nil {
		err = r.keepDatabases(ctx, declaration.Databases)
	}
	if err == nil {
		err = r.keepUsers(ctx, declaration.Users)
	}
	return r.answer, err
}

// notYet is a failure that passes by itself, such as once the application has made its tables.
type notYet struct{ error }

// keepEntry runs the work for one entry, and records what came of it.
func (r *round) keepEntry(entry protocol.Entry, work func() error) error {
	var err error
	if r.entry = entry; !r.dropped[entry.Revision] {
		err = work()
	}
	if err == nil {
		if r.answer.Applied = append(r.answer.Applied, entry.Revision); entry.Drop {
			r.dropped[entry.Revision] = true
		}
		return nil
	}
	waits := errors.As(err, new(notYet)) || errorNumber(err) == errLockTimeout
	if !waits && !errors.As(err, new(invalidEntry)) && !lasting(err) {
		return err
	}
	if len(r.answer.Failures) < maxFailures {
		r.answer.Failures = append(r.answer.Failures, protocol.Failure{Revision: entry.Revision, Message: clip.Text(err.Error(), maxFailureBytes), Refused: !waits})
	}
	return nil
}

// invalidEntry is one that the operator would not have written.
type invalidEntry struct{ error }

// lasting reports whether the server refused a statement for what it says, and not for the state that it is in.
func lasting(err error) bool {
	switch errorNumber(err) {
	case 0, errLockTimeout, errDeadlock, errReadOnly, errInterrupted, errShuttingDown, errAccountCacheLock:
		return false
	}
	return true
}

// write runs a statement that replicates. One that names an identifier takes no arguments, since that may hold a '?'.
func (r *round) write(ctx context.Context, statement string, args ...any) error {
	key := attempt{r.entry.Revision, fmt.Sprintf("%q %#v", statement, args)}
	last := r.refusals[key]
	if time.Since(last.at) < last.rest {
		return last.err
	}
	// While a statement on accounts waits for its acknowledgement, no follower can begin to replicate.
	if !r.secured {
		if err := r.client.Barrier(ctx); err != nil {
			return errors.New(err.Error()) // without its number, which says nothing of this entry
		}
		r.secured = true
	}
	if r.entry.Drop {
		if asked, err := r.StillAsked(ctx, r.entry.Revision); err != nil || !asked {
			return errors.Errorf("the drop of %q cannot be confirmed (%v)", r.entry.Name, err)
		}
	}
	_, err := r.client.logged.ExecContext(ctx, statement, args...)
	if errorNumber(err) == errSyntax && len(args) > 0 {
		err = invalidEntry{errors.New("the server cannot parse it")} // its words would quote the password
	}
	if err = errors.Wrap(err, clip.Text(statement, maxFailureBytes/2)); lasting(err) || errorNumber(err) == errLockTimeout || errors.As(err, new(invalidEntry)) {
		r.refusals[key] = refusal{err, time.Now(), min(max(2*last.rest, firstRest), longestRest)}
	}
	return err
}
