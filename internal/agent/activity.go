package agent

import (
	"context"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// activityInterval leaves InnoDB time to refresh its list of transactions, which it does only when nobody has read
	// that for 100 ms. Locks on the instance are looked for all the time, and so less often.
	activityInterval, lockInterval = 150 * time.Millisecond, time.Second
	// longWrite is for how long the agent must have seen a write. It is shorter than the pause before any handover.
	longWrite = 600 * time.Millisecond
)

// activityWatch looks for what clients do that stands in the cluster's way.
type activityWatch struct {
	looking background[activity]
	// firstSeen holds when each write that is under way was first found, by its key.
	firstSeen map[string]time.Time
}

type activity struct {
	blockers []protocol.Session
	locks    []mysql.InstanceLock
	writes   []mysql.Write
}

// inspect starts the looks that are due.
func (a *agent) inspect(s election.Snapshot) {
	in := a.instance
	if in == nil {
		return
	}
	a.refreshInventory(in)
	concerns, watch := s.Concerns(), &in.activity
	if concerns == (election.Concerns{}) {
		watch.looking.disregard()
		in.view.Activity, watch.firstSeen = election.Activity{}, nil
		return
	}
	interval, wake := activityInterval, a.poke
	if concerns == (election.Concerns{Locks: true}) {
		interval, wake = lockInterval, nil
	}
	if watch.looking.due(interval) {
		watch.looking.start(in.ctx, s.Settings.StallTimeout, wake, func(ctx context.Context) (activity, error) {
			return lookAtActivity(ctx, in.client, concerns)
		})
	}
}

func lookAtActivity(ctx context.Context, client *mysql.Client, concerns election.Concerns) (found activity, err error) {
	if concerns.Blockers {
		found.blockers, err = client.Blockers(ctx)
	}
	if concerns.Locks && err == nil {
		found.locks, err = client.InstanceLocks(ctx)
	}
	if concerns.LongWrites && err == nil {
		found.writes, err = client.Writes(ctx)
	}
	return found, err
}

// collectFindings puts into the view what work in the background has found.
func (a *agent) collectFindings() {
	if in := a.instance; in != nil {
		a.collectActivity(in)
		a.collectInventory(in)
		a.collectExamination(in)
		a.collectLeadership(in)
	}
}

// collectActivity takes a look that failed for one that found nothing, so that no decision waits for a session that is gone.
func (a *agent) collectActivity(in *instance) {
	watch := &in.activity
	result, ended := watch.looking.collect()
	if !ended {
		return
	}
	if result.err != nil {
		a.journal.warnOnce("looking at the clients' sessions failed", result.err)
	}
	found, firstSeen := election.Activity{Blockers: result.value.blockers}, map[string]time.Time{}
	for _, lock := range result.value.locks {
		found.Locks = append(found.Locks, election.InstanceLock{Session: lock.Session, BlocksWrites: lock.Global})
	}
	for _, write := range result.value.writes {
		since, known := watch.firstSeen[write.Key]
		if !known {
			since = time.Now()
		}
		firstSeen[write.Key] = since
		listed := slices.ContainsFunc(found.LongWrites, func(other election.LongWrite) bool { return other.ID == write.ID })
		if time.Since(since) >= longWrite && !listed {
			found.LongWrites = append(found.LongWrites, election.LongWrite{Session: write.Session, RollingBack: write.RollingBack})
		}
	}
	in.view.Activity, watch.firstSeen = found, firstSeen
}

func (a *agent) closeSessions(ctx context.Context, in *instance, action election.CloseSessions) error {
	if err := in.client.CloseSessions(ctx, action.Sessions); err != nil {
		return err
	}
	in.activity.looking.disregard()
	in.view.Activity = in.view.AfterClosing(action.Sessions)
	a.journal.notice(true, "SessionClosed", "%s closed %s, because %s", a.pod, election.NameSessions(action.Sessions), action.Why)
	return nil
}

// open first closes the sessions of root on a follower, which may have been meant for a leader.
func (in *instance) open(ctx context.Context) error {
	if in.client.GoingOffline() {
		return harmless{errNotYet}
	}
	if in.view.Leading == nil {
		if err := in.client.CloseClients(ctx); err != nil {
			return err
		}
	}
	return in.client.GoOnline(ctx)
}
