package members

import (
	"context"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/wire"
)

const (
	errAccessDenied = 1045
	// verdictLife is how long the outcome of a login counts for the others.
	verdictLife = 10 * time.Second
)

// Logins lets one session try a password on a member before the others do.
//
// A session outlives a change of its password. If a pool of a hundred then tried the old one, an account with
// FAILED_LOGIN_ATTEMPTS would be locked for everyone. Waiting also lets the others use the server's cache of passwords.
type Logins struct {
	lock   sync.Mutex
	trials map[[sha256.Size]byte]*trial
}

type trial struct {
	began time.Time
	done  chan struct{}
	err   error
}

// Try calls logIn, unless the server has just denied this password.
func (l *Logins) Try(ctx context.Context, user string, password wire.Password, logIn func() error) error {
	t, first := l.trialOf(sha256.Sum256(append([]byte(user+"\x00"), password...)))
	if first {
		defer close(t.done)
		t.err = logIn()
		return t.err
	}
	select {
	case <-t.done:
	case <-ctx.Done():
		return errors.WithStack(ctx.Err())
	}
	if denial := (*wire.Error)(nil); errors.As(t.err, &denial) && denial.Code == errAccessDenied {
		return t.err
	}
	return logIn()
}

func (l *Logins) trialOf(key [sha256.Size]byte) (t *trial, first bool) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if t := l.trials[key]; t != nil && time.Since(t.began) < verdictLife {
		return t, false
	}
	if l.trials == nil {
		l.trials = map[[sha256.Size]byte]*trial{}
	}
	maps.DeleteFunc(l.trials, func(_ [sha256.Size]byte, t *trial) bool { return time.Since(t.began) >= verdictLife })
	l.trials[key] = &trial{began: time.Now(), done: make(chan struct{})}
	return l.trials[key], true
}
