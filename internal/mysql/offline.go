package mysql

import (
	"context"
	"time"
)

// GoOffline closes and refuses the sessions of users. Those of root are closed, but can come back.
//
// Turning offline_mode on has to wait while a statement on accounts waits for its acknowledgement, which on a leader
// that is cut off is for ever. Every login has to wait then too. So the sessions are closed without it, and the
// statement is left to take effect when it can.
func (c *Client) GoOffline(ctx context.Context) error {
	const usualTime, patience, limit = 20 * time.Millisecond, 250 * time.Millisecond, 24 * time.Hour
	done := make(chan error, 1)
	turnOn := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
		defer cancel()
		err := c.exec(ctx, "SET GLOBAL offline_mode = ON")
		c.goingOffline.Store(false)
		done <- err
	}
	underWay := c.goingOffline.Swap(true)
	if !underWay {
		go turnOn()
	}
	for _, wait := range []time.Duration{usualTime, patience} {
		select {
		case err := <-done:
			if err != nil {
				return err
			}
			return c.CloseClients(ctx)
		case <-time.After(wait):
		}
		if err := c.CloseClients(ctx); err != nil {
			return err
		}
	}
	return nil
}

// GoingOffline reports whether a GoOffline has yet to take its full effect. It would undo a GoOnline.
func (c *Client) GoingOffline() bool { return c.goingOffline.Load() }

// GoOnline lets clients in.
func (c *Client) GoOnline(ctx context.Context) error {
	return c.exec(ctx, "SET GLOBAL offline_mode = OFF")
}
