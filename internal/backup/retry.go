package backup

import (
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/sleep"
)

// retryBackoff lists the waits between attempts at one part, so that a short outage does not undo hours of work.
var retryBackoff = []time.Duration{time.Second, 3 * time.Second}

// retry calls attempt until it succeeds, or the backoff is used up. A Damaged error is returned only when it comes a
// second time, because the first may have happened in transit.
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
		if err := sleep.For(ctx, left[0]); err != nil {
			return err
		}
		left = left[1:]
	}
}
