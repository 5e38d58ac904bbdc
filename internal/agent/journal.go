package agent

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	maxNotices = 6
	// maxMessageBytes is what an Event's note may hold.
	maxMessageBytes = 1000
)

// journal is what the member has to tell people.
type journal struct {
	notices []protocol.Notice
	// announced is the last term whose change of leader this member has made a notice of.
	announced uint64
	// warned holds the last error that was logged under each heading.
	warned                         map[string]string
	leaseFailure, provisionFailure error
	// replicationFailure outlasts the rebuild that it leads to, which would otherwise hide it.
	replicationFailure string
}

func (j *journal) noteReplication(s election.Snapshot) {
	if s.Mysqld != nil && s.Timers.Failing >= s.Settings.StallTimeout {
		j.replicationFailure = cmp.Or(s.Mysqld.ApplierError, s.Mysqld.ReceiverError)
	}
}

// notice logs something, and has the operator make an Event of it.
func (j *journal) notice(warning bool, reason, format string, args ...any) {
	message := clipMessage(fmt.Sprintf(format, args...))
	slog.Info(message, "reason", reason)
	// A new slice, because the publisher may be reading the old one.
	j.notices = slices.Concat(j.notices[max(len(j.notices)-maxNotices+1, 0):], []protocol.Notice{{
		ID: uuid.NewString(), Time: time.Now().UTC().Truncate(time.Millisecond), Warning: warning, Reason: reason, Message: message,
	}})
}

// warnOnce keeps a failure that repeats with each step from flooding the log.
func (j *journal) warnOnce(what string, err error) {
	if j.warned == nil {
		j.warned = map[string]string{}
	}
	if text := err.Error(); text != j.warned[what] {
		j.warned[what] = text
		slog.Warn(what, "error", text)
	}
}

func clipMessage(message string) string { return clip.Text(message, maxMessageBytes) }
