package mysql

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// Leader makes the server a leader and takes that role away again. It also controls which followers can log in to
// replicate, and so which can acknowledge a commit.
type Leader struct {
	conn     *connection
	commits  *Commits
	follower *Follower
	sessions *Sessions
	events   *Events
	thaw     *thaw
	// unlocked lists, by ordinal, the members whose replication account may still be unlocked. It starts empty, because
	// StartScript locks every such account.
	unlocked map[int]bool
}

// Passwords maps a follower's ordinal to its replication password. An empty password locks the follower's account.
type Passwords map[int]string

// Promote makes the server writable, so that each commit waits for acks of these followers and no other member can
// acknowledge it. The server must have applied its relay log. It stays offline until Sessions.GoOnline.
//
// Invariant: no commit succeeds without the acknowledgements of this term's followers. The order of the steps ensures
// that:
//
//  1. Close the clients' sessions and stop the applier and the event scheduler, so that nothing else writes.
//  2. Start a new binlog file, so that followers attach quickly.
//  3. Turn semi-sync on, before any write is possible.
//  4. Turn super_read_only off, which step 5 needs. Root can now write, because offline mode does not stop it.
//  5. Give these followers their passwords, and lock every other replication account.
//  6. Turn read_only off, so that ordinary users can write.
//
// Between steps 4 and 5, the passwords of an earlier term still work if this run of mysqld has led before. For example,
// A led with follower C, and now leads again after C has stopped being a voter. Root commits just after step 4, and C
// reconnects with its old password and acknowledges. The write has then succeeded, although no other voter holds it. So
// in that case step 3 holds every commit. After step 5 the sessions of root and of the followers are closed, and only
// then does the number of acknowledgements drop to acks.
func (l *Leader) Promote(ctx context.Context, acks int, followers Passwords) error {
	return l.thaw.inTurn(ctx, func() error {
		lift := func() error { return l.conn.exec(ctx, "SET GLOBAL super_read_only = OFF") }
		if err := l.promote(ctx, acks, followers, lift); err != nil {
			return err
		}
		return l.makeWritable(ctx)
	})
}

// PromoteReadOnly is Promote for a term in which no client writes. It ends with super_read_only on again, and the sign up.
func (l *Leader) PromoteReadOnly(ctx context.Context, acks int, followers Passwords, sign protocol.Sign) error {
	return l.thaw.inTurn(ctx, func() error {
		if err := l.promote(ctx, acks, followers, func() error { return l.thaw.lift(ctx) }); err != nil {
			return err
		}
		if err := l.thaw.freeze(ctx); err != nil {
			return err
		}
		return l.ShowSign(ctx, sign)
	})
}

// promote takes steps 1 to 5. lift is step 4.
func (l *Leader) promote(ctx context.Context, acks int, followers Passwords, lift func() error) error {
	if err := l.sessions.GoOffline(ctx); err != nil {
		return err
	}
	if err := l.follower.StopApplier(ctx); err != nil {
		return err
	}
	if err := l.events.Suspend(ctx); err != nil {
		return err
	}
	// To find where a follower should start, the server reads a binlog file from its beginning, and commits wait
	// meanwhile. A new file keeps that short.
	if err := l.conn.exec(ctx, "FLUSH LOCAL BINARY LOGS"); err != nil {
		return err
	}
	// Commits are held if the passwords of an earlier term may still work.
	holdCommits := acks > 0 && len(l.unlocked) > 0
	firstAcks := acks
	if holdCommits {
		firstAcks = unreachableAcks
	}
	if err := l.commits.SetAcks(ctx, firstAcks); err != nil {
		return err
	}
	if err := lift(); err != nil {
		return err
	}
	everyone := Passwords{}
	for ordinal := range l.unlocked {
		everyone[ordinal] = ""
	}
	maps.Copy(everyone, followers)
	if err := l.setPasswords(ctx, everyone); err != nil {
		return err
	}
	if holdCommits {
		if err := l.sessions.closeClientsAndFollowers(ctx); err != nil {
			return err
		}
		if err := l.commits.SetAcks(ctx, acks); err != nil {
			return err
		}
	}
	return nil
}

// MakeWritable is the only place that lets users write. It ends Promote, and it undoes Drain.
func (l *Leader) MakeWritable(ctx context.Context) error {
	return l.thaw.inTurn(ctx, func() error { return l.makeWritable(ctx) })
}

func (l *Leader) makeWritable(ctx context.Context) error {
	if err := l.thaw.dropGuard(ctx); err != nil {
		return err
	}
	return l.conn.exec(ctx, "SET GLOBAL read_only = OFF")
}

// MakeReadOnly waits about a second for the commits in progress. If it succeeds, no commit is in progress and none can
// begin.
func (l *Leader) MakeReadOnly(ctx context.Context) error {
	return l.thaw.inTurn(ctx, func() error { return l.thaw.freeze(ctx) })
}

// Close takes a leader offline that may have been deposed. Its scheduled events stop too, since they may be running on
// its successor. The clients go first, because stopping the scheduler can take a while.
func (l *Leader) Close(ctx context.Context) error {
	if err := l.sessions.GoOffline(ctx); err != nil {
		return err
	}
	return l.events.Suspend(ctx)
}

// Drain prepares a handover: it takes the server offline, and then makes it read-only. The order matters to an
// application's connection pool, which replaces a session that was closed, but keeps using one that was refused a
// write.
func (l *Leader) Drain(ctx context.Context) error {
	if err := l.events.Suspend(ctx); err != nil {
		return err
	}
	if err := l.sessions.GoOffline(ctx); err != nil {
		return err
	}
	// Root can log in again while the server is offline, and can block MakeReadOnly. So clients are closed repeatedly
	// until it returns.
	const closeInterval = 50 * time.Millisecond
	done := make(chan error, 1)
	go func() { done <- l.MakeReadOnly(ctx) }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(closeInterval):
			if err := l.sessions.CloseClients(ctx); err != nil && !IsServerError(err) {
				return err
			}
		}
	}
}

// RotateCredentials changes these followers' passwords. It returns once no session that used an old password is left.
func (l *Leader) RotateCredentials(ctx context.Context, followers Passwords) error {
	// The passwords change first, because a follower whose session is killed reconnects by itself.
	if err := l.thaw.ifNeeded(ctx, func() error { return l.setPasswords(ctx, followers) }); err != nil {
		return err
	}
	var accounts []string
	for ordinal := range followers {
		accounts = append(accounts, replicationUser(ordinal))
	}
	return l.sessions.evict(ctx, accounts)
}

func (l *Leader) setPasswords(ctx context.Context, followers Passwords) error {
	var locked, admitted []string
	var passwords []any
	for _, ordinal := range slices.Sorted(maps.Keys(followers)) {
		if account := replicationUser(ordinal); followers[ordinal] == "" {
			locked = append(locked, account)
		} else {
			admitted = append(admitted, account+" "+identifiedBy+" ?")
			passwords = append(passwords, followers[ordinal])
			l.unlocked[ordinal] = true
		}
	}
	if len(locked) > 0 {
		if err := l.conn.exec(ctx, "ALTER USER "+strings.Join(locked, ", ")+" ACCOUNT LOCK"); err != nil {
			return err
		}
	}
	if len(admitted) == 0 {
		return nil
	}
	return l.conn.exec(ctx, "ALTER USER "+strings.Join(admitted, ", ")+" ACCOUNT UNLOCK", passwords...)
}
