package leader

import (
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// provisioner keeps the application's database, and the accounts in the Secrets, as the Secrets have them.
type provisioner struct {
	wake func()

	// task and attempted last for one term. attempted is what the last task set out to put in place.
	task      task.Slot[task.None]
	attempted mysql.BuiltinAccounts
	// backoff lasts for one run of mysqld, which run identifies.
	backoff task.Backoff
	run     string
	// failure is the result of the last task, in any term.
	failure error
}

func (p *provisioner) beginTerm(run string) {
	p.task.Abandon()
	p.attempted = mysql.BuiltinAccounts{}
	if run != p.run {
		p.backoff.Reset()
		p.run = run
	}
}

func (p *provisioner) reconcile(s election.Snapshot, in *instance.Instance, accounts mysql.BuiltinAccounts) error {
	if err := p.collect(in); err != nil {
		return err
	}
	due := provisionDue(p.attempted != accounts, p.failure, time.Since(p.task.Collected()))
	if due && !p.task.Running() && s.MayProvision() && !p.backoff.Waiting() {
		p.attempted = accounts
		p.task.Start(in.Context(), instance.CommitTimeout(s.Settings), p.wake, task.ErrorOnly(func(ctx context.Context) error {
			return in.Client.Users.Provision(ctx, accounts)
		}))
	}
	return nil
}

// provisionDue is true for accounts that have not been attempted, and now and then after a success. A password that
// mysqld has rejected would be rejected again, so it is not retried until the Secrets change.
func provisionDue(unattempted bool, lastFailure error, sinceLast time.Duration) bool {
	return unattempted || lastFailure == nil && sinceLast >= recheckInterval
}

func (p *provisioner) collect(in *instance.Instance) error {
	result, ended := p.task.Collect()
	if !ended {
		return nil
	}
	p.failure = result.Err
	// If only a new password was rejected, the accounts work as they did, and the leader counts as provisioned.
	if result.Err != nil && !errors.Is(result.Err, mysql.ErrPasswordKept) {
		p.attempted = mysql.BuiltinAccounts{}
		p.backoff.Fail(result.Err)
		return result.Err
	}
	p.backoff.Reset()
	in.ChangeLeading(func(leading *protocol.Leading) { leading.Provisioned = true })
	// The next turn probes first, so the peers hear of Provisioned together with the transactions that made it so.
	in.NoteChange()
	p.wake()
	return nil
}
