package agent

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// attachTime is what followers get to attach after the record has changed.
const attachTime = time.Second

// declaring is one leadership's work on the declared users and databases.
type declaring struct {
	keeper *mysql.AccountReconciler
	// text is the declaration that it last set out to put in place, and again is when it next does so anyway.
	text  string
	again time.Time
	// running is set during a round, which alone writes next.
	running      chan error
	next, answer *protocol.Declared
	failures     failures
}

// declare keeps the users and databases that are declared. It waits until the followers have attached to a new leader,
// which they cannot do while a statement on accounts waits for its acknowledgement.
func (a *agent) declare(s election.Snapshot, in *instance) {
	if in.declaring == nil {
		in.declaring = &declaring{keeper: in.client.NewAccountReconciler()}
	}
	d, text := in.declaring, a.inputs.declaration
	select {
	case err := <-d.running:
		if d.running = nil; err == nil {
			d.answer, d.failures, d.again = d.next, failures{}, time.Now().Add(recheckPace)
		} else {
			slog.Warn("keeping the declared users and databases failed", "error", err.Error())
			d.failures.note(err)
			d.again = d.failures.retry
		}
	default:
	}
	settled := in.view.Leading.Provisioned && s.RoleStatus().Working && s.Timers.Record > attachTime
	switch {
	case d.running != nil:
	case text == "":
		d.text, d.answer = "", nil
	case settled && (text != d.text || time.Now().After(d.again)):
		surroundings := mysql.Surroundings{OwnDatabase: s.Settings.Database, MixedSeries: mixedSeries(s), StillAsked: a.cluster.Declares}
		d.text, d.running = text, a.inBackground(in, func(ctx context.Context) error {
			declaration, err := protocol.Decode[protocol.Declaration](text)
			if err != nil {
				return errors.Errorf("%s in the Secret %s cannot be read", protocol.DeclarationKey, a.names.SystemSecret()) // the cause may quote it
			}
			answer, err := d.keeper.Reconcile(ctx, declaration, surroundings)
			d.next = &answer
			return err
		})
	}
}

func mixedSeries(s election.Snapshot) bool {
	own, _ := version.Parse(s.Mysqld.Version) // one that cannot be read differs from all that can
	return slices.ContainsFunc(s.Peers, func(peer election.Peer) bool {
		if peer.Status == nil || peer.Status.Server == nil {
			return false
		}
		theirs, _ := version.Parse(peer.Status.Server.Version)
		return theirs.Series() != own.Series()
	})
}

func (in *instance) declared() *protocol.Declared {
	if in.declaring == nil {
		return nil
	}
	return in.declaring.answer
}
