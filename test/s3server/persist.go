package s3server

import (
	"context"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/pkg/errors"
)

var errExited = errors.New("the server has exited")

// persist repeats a call to a server that is starting, until it succeeds, the server exits or the context ends.
func persist(ctx context.Context, exited <-chan struct{}, call func() error) error {
	for err := call(); err != nil && minio.ToErrorResponse(err).Code != minio.BucketAlreadyOwnedByYou; err = call() {
		select {
		case <-exited:
			return errExited
		case <-ctx.Done():
			return errors.WithStack(err)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}
