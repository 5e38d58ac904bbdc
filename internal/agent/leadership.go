package agent

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"risso.dev/mysql-operator/internal/agent/unlogged"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// leadership is the work in the background that lasts for as long as a server leads.
type leadership struct {
	ctx      context.Context
	end      context.CancelFunc
	unlogged *unlogged.Watch
	covering background[gtid.Set]
	// keepingOut replicates what shutOut has done on this server alone.
	keepingOut background[struct{}]
	// outsiders holds when each outside replica was last named in an Event, by its user and host.
	outsiders map[protocol.Session]time.Time
}

func (a *agent) beginLeadership(in *instance) {
	ctx, end := context.WithCancel(in.ctx)
	in.leadership = &leadership{ctx: ctx, end: end, outsiders: map[protocol.Session]time.Time{}}
	in.leadership.unlogged = unlogged.Start(ctx, in.client, a.surroundings, a.poke)
	in.view.Unlogged = a.volume.Unlogged
}

func (in *instance) endLeadership() {
	if in.leadership != nil {
		in.leadership.end()
	}
	view := &in.view
	in.leadership, view.Covering, view.Comparing, view.Unlogged, view.Outsiders, view.CredentialError = nil, false, false, nil, nil, ""
}

// surroundings may be called from any goroutine.
func (a *agent) surroundings() unlogged.Surroundings {
	latest := a.latest.Load()
	record := latest.Volume.Record
	surroundings := unlogged.Surroundings{RootPassword: latest.rootPassword, Known: latest.Volume.Unlogged}
	if record == nil {
		return surroundings
	}
	// Every member with data counts, also one that is no voter yet or any more: it may become one as it is.
	for _, pod := range latest.pods {
		if peer, heard := latest.Heard(pod.Name); pod.IP != "" && (!heard || peer.Record != nil) {
			address := net.JoinHostPort(pod.IP, strconv.Itoa(protocol.AdminPort))
			surroundings.Followers = append(surroundings.Followers, unlogged.Follower{Pod: pod.Name, Address: address})
		}
	}
	surroundings.Epoch = fmt.Sprint(record.Voters)
	return surroundings
}

func (a *agent) collectLeadership(in *instance) {
	l := in.leadership
	if l == nil {
		return
	}
	if finding := l.unlogged.Finding(); !finding.AsOf.IsZero() {
		in.view.Comparing, in.view.Unwatched = finding.Pending, time.Since(finding.AsOf)
		// With no follower to compare with, it finds nothing. That clears no finding while they are merely without an address.
		if len(in.view.Unlogged) == 0 || a.inputs.settings.Pods == 1 || len(a.surroundings().Followers) > 0 {
			in.view.Unlogged = finding.Tables
		}
	}
	if result, ended := l.keepingOut.collect(); ended && result.err != nil {
		a.journal.warnOnce("keeping outside replicas out failed", result.err)
	}
	if result, ended := l.covering.collect(); ended {
		// The next decision must see these commits, or it would ask for them again.
		in.view.Covering, in.acted = false, time.Now()
		if result.err != nil {
			a.journal.warnOnce("covering errant transactions failed", result.err)
		} else {
			a.journal.notice(false, "ErrantCovered", "%s committed empty transactions for those of a follower that changed no data: %s", a.pod, result.value)
		}
	}
}

func (a *agent) cover(errant gtid.Set) error {
	in := a.instance
	if !in.leadership.covering.due(time.Second) {
		return errNotYet
	}
	in.view.Covering = true
	in.changeLeading(func(leading *protocol.Leading) { leading.Covered = leading.Covered.Union(errant) })
	in.leadership.covering.start(in.leadership.ctx, 4*a.inputs.settings.StallTimeout, a.poke, func(ctx context.Context) (gtid.Set, error) {
		return errant, in.client.Cover(ctx, errant)
	})
	return nil
}

func (a *agent) shutOut(ctx context.Context, in *instance, session protocol.Session) error {
	const noticeInterval = 10 * time.Minute
	l, replica := in.leadership, protocol.Session{User: session.User, Host: session.Host}
	account, err := in.client.ShutOut(ctx, session)
	l.keepingOut.ended = time.Time{}
	if time.Since(l.outsiders[replica]) >= noticeInterval {
		l.outsiders[replica] = time.Now()
		a.journal.notice(true, "OutsideReplica", "%s shut out %s, a replica that acknowledged writes although it is no member. %s",
			a.pod, session, mysql.OutsiderRemediation(account))
	}
	return err
}

func (a *agent) keepOutsidersOut(s election.Snapshot, in *instance) {
	l := in.leadership
	if l.keepingOut.due(recheckPace) && in.view.Leading.Provisioned && s.RoleStatus().Working && len(in.view.Locks) == 0 {
		l.keepingOut.start(l.ctx, 4*s.Settings.StallTimeout, nil, func(ctx context.Context) (struct{}, error) {
			return struct{}{}, in.client.KeepOut(ctx)
		})
	}
}
