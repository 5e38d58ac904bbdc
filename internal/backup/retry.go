package backup

import (
	"context"
	"time"

	"github.com/pkg/errors"
)

// retryBackoff lie between the attempts at one part, so that a short outage does not undo hours of work.
var retryBackoff = []time.Duration{time.Second, 3 * time.Second}

// retry makes attempts until one succeeds. Damage is believed once it has been seen twice, since the way may have
// done it.
func retry(ctx context.Context, attempt func() error) error {
	left, suspect := retryBackoff, false
	for {
		err := attempt()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return errors.WithStack(ctx.Err())
		case isDamaged(err) && !suspect:
			suspect = true
			continue
		case isDamaged(err) || len(left) == 0:
			return err
		}
		select {
		case <-ctx.Done():
			return errors.WithStack(ctx.Err())
		case <-time.After(left[0]):
			left = left[1:]
		}
	}
}
