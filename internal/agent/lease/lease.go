// Package lease keeps the member's view of the Lease, and reads and updates the leadership record in it.
package lease

import (
	"context"
	"fmt"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// backoff is the pause after a call on the Lease has failed, in which the loop gets other things done.
const backoff = 500 * time.Millisecond

// API is the part of kube.Cluster that reaches the Lease.
type API interface {
	LeaseEvent() (kube.Lease, bool)
	ReadLease(ctx context.Context) (kube.Lease, error)
	UpdateRecord(ctx context.Context, version string, record protocol.Record) (string, error)
}

// Client belongs to the loop, which waits for its calls.
type Client struct {
	api API

	view       election.Lease
	lastRead   time.Time
	backoffEnd time.Time
	failure    error
}

// NewClient returns a client that has not read the Lease yet.
func NewClient(api API) *Client { return &Client{api: api} }

// Observe takes in what the watch has shown, and returns the view for the next snapshot.
func (c *Client) Observe() election.Lease {
	event, ok := c.api.LeaseEvent()
	if ok {
		c.view, c.failure = c.view.AfterEvent(event.Version, event.Record), nil
	}
	c.view.SinceRead, c.view.BackingOff = time.Since(c.lastRead), time.Now().Before(c.backoffEnd)
	return c.view
}

// Failure returns why the last Read failed, unless the watch has shown a change since.
func (c *Client) Failure() error { return c.failure }

// Read asks the API server itself.
func (c *Client) Read(ctx context.Context, s election.Snapshot) error {
	lease, err := c.api.ReadLease(ctx)
	c.failure = err
	if err != nil {
		c.view, c.backoffEnd = c.view.AfterFailedRead(), time.Now().Add(backoff)
		return err
	}
	c.view, c.lastRead = s.AfterRead(lease.Version, lease.Record), time.Now()
	return nil
}

// Update replaces the record if the Lease is still at the snapshot's version, and returns what to log. writesStopped
// is when this member's mysqld last stopped committing.
//
// After any failure the view is stale, because the update may have landed all the same. For example, the call times
// out, and the API server stores the record a moment later. So the member reads the Lease before it relies on the view.
func (c *Client) Update(ctx context.Context, s election.Snapshot, update election.UpdateRecord, writesStopped time.Time) (string, error) {
	if s.Lease.BackingOff {
		return "", task.ErrNotYet
	}
	record := update.Record
	if record.Leader == "" && record.Election.Since.IsZero() {
		record.Election.Since = outageStart(s, writesStopped, time.Now())
	}
	version, err := c.api.UpdateRecord(ctx, s.Lease.Version, record)
	if err == nil {
		c.view = c.view.AfterUpdate(version, record)
		return fmt.Sprintf("swapped the record to term %d, revision %d: %s", record.Term, record.Revision, update.Why), nil
	}
	c.view = c.view.AfterFailedUpdate()
	if errors.Is(err, kube.ErrConflict) {
		return "another member changed the record before " + update.Why, nil
	}
	c.backoffEnd = time.Now().Add(backoff)
	return "", err
}

// outageStart estimates when the cluster stopped taking writes, for the Event about the election that this member opens.
func outageStart(s election.Snapshot, writesStopped, now time.Time) time.Time {
	switch {
	case s.Mysqld == nil && writesStopped.After(now.Add(-2*s.Settings.StallTimeout)):
		return writesStopped
	case s.Mysqld != nil && s.Mysqld.Following != nil && s.Timers.ReplicationSilence > s.Settings.ElectionTimeout/2:
		return now.Add(-s.Timers.ReplicationSilence)
	default:
		return now.Add(-s.Timers.Draining)
	}
}
