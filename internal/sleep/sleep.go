// Package sleep waits in a way that a context can interrupt.
package sleep

import (
	"context"
	"time"

	"github.com/pkg/errors"
)

// For waits for the duration. It returns the context's error if that ends first.
func For(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return errors.WithStack(ctx.Err())
	case <-time.After(duration):
		return nil
	}
}
