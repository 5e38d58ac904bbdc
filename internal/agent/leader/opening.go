package leader

import (
	"context"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

var loggingAccounts = journal.Duty{
	Name:   "logging the accounts of a cluster that has been read-only",
	Advice: "Changes to the accounts wait until it has. Fix the cause",
}

// accountLogger is one term's work on what mysql.Users.LogAccounts describes.
type accountLogger struct {
	task    task.Slot[task.None]
	backoff task.Backoff
}

// logAccounts reports whether the accounts are in the binlog, so that they may be changed there.
func (l *Leader) logAccounts(s election.Snapshot, in *instance.Instance, accounts mysql.BuiltinAccounts, declared []protocol.User) bool {
	logger := &l.term.logger
	if result, ended := logger.task.Collect(); ended {
		l.deps.Journal.Outcome(l.term.ctx, loggingAccounts, result.Err)
		if in.View.AccountsLogged = result.Err == nil; result.Err != nil {
			logger.backoff.Fail(result.Err)
		}
	}
	if !s.Volume.Record.Access.UnloggedAccounts || in.View.AccountsLogged {
		return true
	}
	if !logger.task.Running() && !logger.backoff.Waiting() && s.MayProvision() && s.Timers.SinceLeaderChange > attachTime {
		logger.task.Start(l.term.ctx, task.LongTimeout, l.deps.Wake, task.ErrorOnly(func(ctx context.Context) error {
			return in.Client.Users.LogAccounts(ctx, accounts, declared)
		}))
	}
	return false
}
