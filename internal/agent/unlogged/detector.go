package unlogged

import (
	"context"
	"maps"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/mysql"
)

// guessTimeout is how long guesses that follow each other can hold up a handover. The detector has to guess when
// the server's table of statement digests is full. Without this timeout, an application that runs as root on such a
// server would hold up a handover for ever.
const guessTimeout = time.Minute

// suspicion is what may have been changed with the binlog off.
type suspicion struct {
	rows, definitions bool
	// urgent is set if a handover should wait for the comparison.
	urgent bool
}

func (s suspicion) exists() bool { return s.rows || s.definitions }

func (s *suspicion) add(other suspicion) {
	if other.exists() {
		*s = suspicion{s.rows || other.rows, s.definitions || other.definitions, s.urgent || other.urgent}
	}
}

// between returns what was written between two readings of the same counts.
func between(before, after mysql.Activity, urgent bool) suspicion {
	return suspicion{rows: after.Rows != before.Rows, definitions: after.Definitions != before.Definitions, urgent: urgent}
}

// detector is what the last look saw. A session that has the binlog off is judged by its own counts while it lasts. For
// one that came or went between two looks, there are only the counts of all the admins: the users that may turn the
// binlog off.
type detector struct {
	begun    bool
	admins   []string
	activity mysql.Activity
	switches mysql.BinlogSwitches
	indirect int64
	sessions map[uint64]session
	// unseen is set if a session may have had the binlog off, and ended. guessed is the same, but with no statement
	// digest to show it. Both hold for the next look too, since such a session may have written after the counts were read.
	unseen, guessed       bool
	firstGuess, lastGuess time.Time
}

type session struct {
	mysql.ThreadActivity
	// uncommitted is set if the open transaction may have written. A comparison cannot see that until it ends.
	uncommitted bool
}

// calm reports whether every unlogged write so far has been suspected, and can be seen by a comparison.
func (d detector) calm() bool {
	for _, s := range d.sessions {
		if s.Running || s.Transaction != 0 {
			return false
		}
	}
	return d.begun && !d.unseen && !d.guessed
}

// look queries the server. It returns the next state, and leaves this one as it is, so that a look that fails loses nothing.
// While the admins do nothing, it takes two small queries.
func (d detector) look(ctx context.Context, client *mysql.Client) (next detector, found suspicion, err error) {
	next = d
	admins, err := client.UnloggedWrites.BinlogAdmins(ctx)
	if err != nil {
		return d, found, err
	}
	// A session keeps its privileges when its user is dropped.
	next.admins = slices.Compact(slices.Sorted(slices.Values(append(admins, d.admins...))))
	next.activity, err = client.UnloggedWrites.ActivityOf(ctx, next.admins)
	if err != nil {
		return d, found, err
	}
	if err := next.readSwitches(ctx, client, d); err != nil {
		return d, found, err
	}
	found, err = next.readSessions(ctx, client, d)
	if err != nil {
		return d, suspicion{}, err
	}
	next.begun = true
	if !d.begun {
		next.unseen, next.guessed = false, false
		return next, suspicion{}, nil
	}
	switch ofAdmins := between(d.activity, next.activity, true); {
	case d.unseen || next.unseen:
		found.add(ofAdmins)
	case (d.guessed || next.guessed) && ofAdmins.exists():
		next.lastGuess = time.Now()
		if next.lastGuess.Sub(d.lastGuess) > guessTimeout {
			next.firstGuess = next.lastGuess
		}
		ofAdmins.urgent = time.Since(next.firstGuess) < guessTimeout
		found.add(ofAdmins)
	}
	return next, found, nil
}

// readSwitches sets unseen and guessed, by whether any session has set sql_log_bin since the last look, or may have.
func (d *detector) readSwitches(ctx context.Context, client *mysql.Client, last detector) (err error) {
	d.unseen, d.guessed = false, false
	if !last.begun || d.activity.Settings != last.activity.Settings {
		d.switches, err = client.UnloggedWrites.BinlogSwitches(ctx)
		if err != nil {
			return err
		}
		d.unseen = d.switches.Seen != last.switches.Seen
		d.guessed = d.switches.Blind || d.switches.Undigested != last.switches.Undigested
	}
	if !last.begun || d.activity.Prepared != last.activity.Prepared {
		d.indirect, err = client.UnloggedWrites.IndirectSettings(ctx)
		if err != nil {
			return err
		}
		d.guessed = d.guessed || d.indirect != last.indirect
	}
	if !d.guessed && d.activity.Nested != last.activity.Nested {
		d.guessed, err = client.UnloggedWrites.ProgramsSwitchBinlog(ctx)
	}
	return err
}

// readSessions returns what the sessions that have the binlog off have written since the last look.
func (d *detector) readSessions(ctx context.Context, client *mysql.Client, last detector) (found suspicion, err error) {
	threads := slices.Collect(maps.Keys(last.sessions))
	if !last.begun || d.unseen || d.guessed {
		threads, err = client.UnloggedWrites.UnloggedThreads(ctx, d.admins)
		if err != nil {
			return found, err
		}
	}
	var open []mysql.ThreadActivity
	if len(threads) > 0 {
		open, err = client.UnloggedWrites.ActivityOfThreads(ctx, threads)
		if err != nil {
			return found, err
		}
	}
	d.sessions = map[uint64]session{}
	for _, now := range open {
		before := last.sessions[now.Thread]
		wrote := between(before.Activity, now.Activity, true)
		ended := now.Transaction != before.Transaction
		d.sessions[now.Thread] = session{now, now.Transaction != 0 && (wrote.rows || before.uncommitted && !ended)}
		wrote.rows = wrote.rows || before.uncommitted && ended
		found.add(wrote)
	}
	for thread, before := range last.sessions {
		if _, lasts := d.sessions[thread]; !lasts {
			d.unseen = true
			found.add(suspicion{rows: before.uncommitted, urgent: true})
		}
	}
	return found, nil
}
