package lease

import (
	"context"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// fakeAPI ends each call with its error.
type fakeAPI struct{ err error }

func (fakeAPI) LeaseEvent() (kube.Lease, bool)                  { return kube.Lease{}, false }
func (f fakeAPI) ReadLease(context.Context) (kube.Lease, error) { return kube.Lease{}, f.err }
func (f fakeAPI) UpdateRecord(context.Context, string, protocol.Record) (string, error) {
	return "2", f.err
}

func TestTheViewAfterAnUpdate(t *testing.T) {
	for name, test := range map[string]struct {
		err                           error
		fails, own, stale, backingOff bool
	}{
		"stored":    {own: true},
		"conflict":  {err: kube.ErrConflict, stale: true},
		"timed out": {err: errors.New("timeout"), fails: true, stale: true, backingOff: true},
	} {
		client := NewClient(fakeAPI{test.err})
		_, err := client.Update(t.Context(), election.Snapshot{}, election.UpdateRecord{}, time.Time{})
		view := client.Observe()
		if (err != nil) != test.fails || view.Own != test.own || view.Stale != test.stale || view.BackingOff != test.backingOff {
			t.Errorf("%s: the view is %+v, and the error %v", name, view, err)
		}
	}
}

func TestTheViewAfterARead(t *testing.T) {
	for _, err := range []error{nil, errors.New("timeout")} {
		client, began := NewClient(fakeAPI{err}), time.Now()
		failed := client.Read(t.Context(), election.Snapshot{}) != nil
		view := client.Observe()
		if failed != (err != nil) || view.Stale != failed || view.BackingOff != failed || view.SinceRead > time.Since(began) != failed {
			t.Errorf("after a read that ended with %v, the view is %+v", err, view)
		}
	}
}

func TestWhenAnOutageStarted(t *testing.T) {
	now := time.Now()
	follower := &election.Mysqld{Server: protocol.Server{Following: &protocol.Following{}}}
	for name, test := range map[string]struct {
		mysqld           *election.Mysqld
		timers           election.Timers
		stoppedAgo, want time.Duration
	}{
		"its mysqld was just killed":     {stoppedAgo: 12 * time.Second, want: 12 * time.Second},
		"its mysqld was killed long ago": {stoppedAgo: time.Minute},
		"its leader went silent":         {mysqld: follower, timers: election.Timers{ReplicationSilence: 3 * time.Second}, want: 3 * time.Second},
		"its leader was just heard":      {mysqld: follower, timers: election.Timers{ReplicationSilence: time.Second}},
		"it hands over":                  {mysqld: &election.Mysqld{}, timers: election.Timers{Draining: time.Second}, want: time.Second},
	} {
		s := election.Snapshot{
			Mysqld: test.mysqld, Timers: test.timers, Settings: protocol.Settings{StallTimeout: 10 * time.Second, ElectionTimeout: 4 * time.Second},
		}
		if got := now.Sub(outageStart(s, now.Add(-test.stoppedAgo), now)); got != test.want {
			t.Errorf("%s: it started %s ago", name, got)
		}
	}
}
