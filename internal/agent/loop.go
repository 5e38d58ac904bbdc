package agent

import (
	"context"
	"net"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/peers"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// idlePace is how often mysqld is probed, and hurriedPace how often while writes wait for what the probe will show.
	idlePace    = 250 * time.Millisecond
	hurriedPace = 4 * time.Millisecond
	// hurryLimit ends the hurry when something takes long anyway.
	hurryLimit = time.Second
	// turnMargin is what one turn of the loop may take beyond the deadline of its SQL, as for a rewind on a slow disk.
	turnMargin = time.Minute
)

// loop observes, decides and acts until the member may exit.
func (a *agent) loop(ctx context.Context) {
	previous, then := election.Snapshot{}, time.Now()
	for {
		a.turnDue.Store(time.Now().Add(max(previous.StallTimeout(), a.inputs.settings.StallTimeout) + turnMargin).Unix())
		s := a.observe(ctx, pace(previous, a.instance))
		now := time.Now()
		s.Timers = election.Advance(previous, s, now.Sub(then))
		previous, then = s, now
		a.share(s, now)
		a.journal.noteReplication(s)
		a.hub.Publish(s.Status())
		a.route(s)
		a.guideProxies(s)
		a.archive(ctx, s)
		a.mendArchive(ctx, s)
		a.inspect(s)

		action := election.Next(s)
		if _, exits := action.(election.Exit); exits {
			return
		}
		wait, waits := action.(election.Wait)
		var err error
		if waits {
			err = a.tend(s)
		} else if err = a.act(ctx, s, action); err == nil {
			clear(a.journal.warned)
			continue
		}
		if err != nil && !errors.Is(err, errNotYet) {
			a.journal.warnOnce("a step failed", err)
			wait.Message = err.Error()
		}
		a.report(s, wait)
		a.rest(pace(s, a.instance), err != nil)
	}
}

// rest waits for news, or until the next probe is due. After a failure, news does not cut the first part short.
func (a *agent) rest(pace time.Duration, failed bool) {
	const failurePause = 20 * time.Millisecond
	if failed {
		time.Sleep(failurePause)
	}
	if a.instance != nil && a.instance.probing == nil {
		pace -= time.Since(a.instance.probed)
	}
	select {
	case <-a.wake:
	case <-time.After(pace):
	}
}

func (a *agent) observe(ctx context.Context, pace time.Duration) election.Snapshot {
	if err := a.readInputs(); err != nil {
		a.journal.warnOnce("going on with what it last had", err)
	}
	a.checkConfig(ctx)
	a.collectTask()
	a.watchDisk()
	a.probe(pace)
	a.collectFindings()
	a.reconfigure()
	if event, ok := a.cluster.LeaseEvent(); ok {
		a.lease, a.journal.leaseFailure = a.lease.AfterEvent(event.Version, event.Record), nil
	}
	a.lease.BackingOff = time.Now().Before(a.restEnd)

	a.pods = a.cluster.OtherPods(a.inputs.settings.Pods)
	addresses := make([]peers.Address, len(a.pods))
	for i, pod := range a.pods {
		addresses[i].Pod = pod.Name
		if pod.IP != "" {
			addresses[i].HostPort = net.JoinHostPort(pod.IP, strconv.Itoa(protocol.PeerPort))
		}
	}
	s := election.Snapshot{
		Pod:      a.pod,
		Settings: a.inputs.settings,
		Stopping: a.stop.Err() != nil,
		Volume:   a.volume,
		Lease:    a.lease,
		Peers:    a.hub.Peers(ctx, addresses),
		Nonce:    uuid.NewString(),

		Routed:      a.cluster.MayBeRouted(),
		APIFailing:  a.cluster.APIFailedRecently(),
		VolumeFull:  a.disk.level == full,
		SyncTime:    a.syncTime,
		Unstartable: !a.madeFolder && a.starts.persistent(),
	}
	switch {
	case a.task != nil:
		s.Process = election.Busy
	case a.instance != nil:
		view := a.instance.view
		view.Age, view.LogBytes = time.Since(a.instance.asOf), a.disk.logBytes.Load()
		s.Process, s.Mysqld = election.Up, &view
	}
	return s
}

// pace returns how old a probe may get. Probing on every piece of news would feed on itself under writes.
func pace(s election.Snapshot, in *instance) time.Duration {
	if in == nil || s.Mysqld == nil {
		return idlePace
	}
	leader, led := s.ServingLeader()
	switch server := s.Mysqld; {
	case led && leader.Server.Leading.Drained:
		return hurriedPace
	case time.Since(in.acted) > hurryLimit:
		return idlePace
	case server.Vote != nil && !server.Backlog().IsEmpty(), server.Following != nil && (!server.Following.Connected || led && leader.Server.Leading.Closed):
		return hurriedPace
	default:
		return idlePace
	}
}

func (a *agent) route(s election.Snapshot) {
	if s.ClaimsService() {
		a.cluster.Route(s.Lease.Record.History, s.Lease.Record.Term)
	} else {
		a.cluster.Unroute()
	}
}

func (a *agent) addressOf(name string) (string, error) {
	for _, pod := range a.pods {
		if pod.Name == name && pod.IP != "" {
			return pod.IP, nil
		}
	}
	return "", errors.Errorf("the address of %s is not known", name)
}
