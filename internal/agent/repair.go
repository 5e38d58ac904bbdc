package agent

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// rewind cuts what it safely can. Whatever it leaves is found when mysqld is up, and the member is rebuilt.
func (a *agent) rewind(ctx context.Context) error {
	if a.starts.resting() {
		return errNotYet
	}
	volume := a.volume
	var cut gtid.Set
	var savedTo string
	a.begin(ctx, "is rewinding its binlog", func(context.Context) (err error) {
		cut, savedTo, err = a.server.Volume.Rewind(func(set gtid.Set) bool { return volume.InTail(set).IsEmpty() })
		return err
	}, func(err error) {
		switch {
		case err != nil:
			a.journal.notice(true, "RewindRefused", "%s was not rewound: %s", a.pod, err)
		case !cut.IsEmpty() && savedTo == "":
			a.journal.notice(false, "Rewound", "%s dropped transactions that no client saw succeed, and had no room to save them: %s", a.pod, cut)
		case !cut.IsEmpty():
			a.journal.notice(false, "Rewound", "%s dropped transactions that no client saw succeed, and saved them in %s: %s", a.pod, savedTo, cut)
		}
		if err := a.store(a.volume.WithoutTail()); err != nil {
			a.starts.note(err)
		}
	})
	return nil
}

// examined is the verdict on some errant transactions.
type examined struct{ all, harmless gtid.Set }

func (a *agent) examine(errant gtid.Set) error {
	in := a.instance
	in.view.Examining = true
	in.examination.start(in.ctx, longestTask, a.poke, func(context.Context) (examined, error) {
		harmless, err := a.server.Volume.Harmless(errant)
		return examined{errant, harmless}, err
	})
	return nil
}

// collectExamination counts what could not be read as harmful, since a clone cures that too.
func (a *agent) collectExamination(in *instance) {
	if result, ended := in.examination.collect(); ended {
		if result.err != nil {
			a.journal.warnOnce("reading errant transactions failed", result.err)
		}
		view := &in.view
		view.Examining, view.Examined, view.Harmless = false, view.Examined.Union(result.value.all), view.Harmless.Union(result.value.harmless)
	}
}

// saveDiverged keeps what it can of the transactions that a rebuild is about to wipe.
func (a *agent) saveDiverged(ctx context.Context) error {
	diverged := a.volume.Diverged
	var saved gtid.Set
	var savedTo string
	a.begin(ctx, "is saving its diverged transactions", func(context.Context) (err error) {
		saved, savedTo, err = a.server.Volume.SaveDiverged(diverged)
		return err
	}, func(err error) {
		fate := "They are saved in " + savedTo
		if missing := diverged.Minus(saved); err != nil {
			fate = "Saving them failed: " + err.Error()
		} else if !missing.IsEmpty() {
			fate = fmt.Sprintf("They are saved in %s, but for %d that were purged or did not fit", savedTo, missing.Count())
		}
		a.journal.notice(true, "Diverged", "%s is rebuilt, because it held transactions that the leader does not: %.400s. %s", a.pod, diverged, fate)
		if err := a.store(a.volume.Cleared()); err != nil {
			a.starts.note(err)
		}
	})
	return nil
}

func (a *agent) clone(action election.Clone) error {
	host, err := a.addressOf(action.Donor)
	if err != nil {
		return err
	}
	if address, err := netip.ParseAddr(host); err != nil || !address.Is4() {
		host = action.Donor + "." + a.names.Base() // the pod's search path completes it
	}
	donor := mysql.Donor{Host: host, Port: protocol.MysqlPort, Password: a.inputs.accounts.ClonePassword, AuthorityFile: a.server.AuthorityFile()}
	start := time.Now()
	a.awaitEnd("is being cloned from "+action.Donor, func(ctx context.Context, in *instance) error {
		err := in.client.Clone(ctx, donor)
		if err != nil {
			in.process.Kill()
		}
		return err
	}, func(err error) {
		if err == nil {
			err = a.store(a.volume.Cloned(action))
		}
		if err != nil {
			if a.clones.note(err); !a.clones.persistent() {
				a.journal.notice(true, "CloneFailed", "%s could not be cloned from %s, and will try again: %s", a.pod, action.Donor, err)
			}
			return
		}
		a.clones = failures{}
		a.journal.notice(false, "Cloned", "%s was cloned from %s in %s", a.pod, action.Donor, time.Since(start).Round(100*time.Millisecond))
	})
	return nil
}
