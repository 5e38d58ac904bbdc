package mysql

import (
	"context"
	"fmt"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// refusalRest is how long a statement that was refused is not sent again, because each try costs a barrier.
	refusalRest = 5 * time.Minute

	// These keep the answer small enough for a pod's annotation.
	maxFailures     = 50
	maxFailureBytes = 400
)

// Keeper keeps the declared users and databases in place, for one leadership. Its calls must not overlap.
type Keeper struct {
	client *Client
	// dropped holds the revisions that it has dropped. What has the name now is somebody's new one.
	dropped  map[string]bool
	refusals map[string]refusal
}

type refusal struct {
	err   error
	until time.Time
}

// NewKeeper returns a keeper for a server that has just been promoted.
func (c *Client) NewKeeper() *Keeper {
	return &Keeper{client: c, dropped: map[string]bool{}, refusals: map[string]refusal{}}
}

// round is one pass over a declaration.
type round struct {
	*Keeper
	naming
	answer protocol.Declared
	// revision is that of the entry at hand.
	revision string
	// secured is set once a barrier has shown that followers acknowledge.
	secured bool
}

// Keep makes the server match the declaration, and writes nothing where it does. It never drops ownDatabase.
// One entry that fails holds back no other; an error means that nothing is known of any.
func (k *Keeper) Keep(ctx context.Context, declaration protocol.Declaration, ownDatabase string) (protocol.Declared, error) {
	naming, err := k.client.naming(ctx)
	if err != nil {
		return protocol.Declared{}, err
	}
	r := &round{Keeper: k, naming: naming}
	for statement, refusal := range k.refusals {
		if time.Now().After(refusal.until) {
			delete(k.refusals, statement)
		}
	}
	if err := r.keepDatabases(ctx, declaration.Databases, ownDatabase); err != nil {
		return protocol.Declared{}, err
	}
	return r.answer, r.keepUsers(ctx, declaration.Users)
}

// missingTable is a failure that passes by itself once the application has made its tables.
type missingTable struct{ error }

// keepEntry runs the work for one entry, and records what came of it.
func (r *round) keepEntry(entry protocol.Entry, work func() error) error {
	var err error
	if r.revision = entry.Revision; !r.dropped[entry.Revision] {
		err = work()
	}
	if err == nil {
		if r.answer.Applied = append(r.answer.Applied, entry.Revision); entry.Drop {
			r.dropped[entry.Revision] = true
		}
		return nil
	}
	waits := errors.As(err, new(missingTable)) || errorNumber(err) == errLockTimeout
	if !waits && !errors.As(err, new(invalidEntry)) && !lasting(err) {
		return err
	}
	if len(r.answer.Failures) < maxFailures {
		r.answer.Failures = append(r.answer.Failures, protocol.Failure{Revision: entry.Revision, Message: clip(err.Error(), maxFailureBytes), Refused: !waits})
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
	key := fmt.Sprintf("%s %q %#v", r.revision, statement, args)
	if refusal, ok := r.refusals[key]; ok {
		return refusal.err
	}
	// While a statement on accounts waits for its acknowledgement, no follower can begin to replicate.
	if !r.secured {
		if err := r.client.Barrier(ctx); err != nil {
			return errors.New(err.Error()) // without its number, which says nothing of this entry
		}
		r.secured = true
	}
	_, err := r.client.logged.ExecContext(ctx, statement, args...)
	if errorNumber(err) == errSyntax && len(args) > 0 {
		err = invalidEntry{errors.New("the server cannot parse it")} // its words would quote the password
	}
	if err = errors.Wrap(err, clip(statement, maxFailureBytes/2)); lasting(err) {
		r.refusals[key] = refusal{err, time.Now().Add(refusalRest)}
	}
	return err
}
