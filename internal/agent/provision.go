package agent

import (
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// recheckPace is how often a leader looks whether its accounts were changed by hand. It only reads, unless they were.
const recheckPace = 15 * time.Second

// provision keeps the database and the accounts as the Secrets have them.
func (a *agent) provision(s election.Snapshot, in *instance) error {
	select {
	case err := <-in.provisioning:
		in.provisioning, in.provisioned, a.journal.provisionFailure = nil, time.Now(), err
		// A password that is refused would be refused again, and the accounts work as they did.
		if err != nil && !errors.Is(err, mysql.ErrPasswordKept) {
			in.accounts = mysql.Accounts{}
			in.provisions.note(err)
			return err
		}
		in.provisions = failures{}
		in.changeLeading(func(leading *protocol.Leading) { leading.Provisioned = true })
		// Probing first makes sure that the peers hear of it together with its transactions.
		in.acted = time.Now()
		a.poke()
	default:
	}
	accounts := a.inputs.accounts
	due := in.accounts != accounts || a.journal.provisionFailure == nil && time.Since(in.provisioned) >= recheckPace
	if due && in.provisioning == nil && s.MayProvision() && !in.provisions.resting() {
		in.accounts = accounts
		in.provisioning = a.inBackground(in, func(ctx context.Context) error { return in.client.Provision(ctx, accounts) })
	}
	return nil
}
