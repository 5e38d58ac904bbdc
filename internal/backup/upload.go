package backup

import (
	"bytes"
	"context"

	"github.com/pkg/errors"
	"golang.org/x/sync/errgroup"

	"risso.dev/mysql-operator/internal/storage"
)

// partsInMemory bounds how many parts are being filled, uploaded or downloaded at one time.
const partsInMemory = 3

// partSize is the size of every part but the last. Tests lower it.
var partSize = 16 << 20

// uploader splits a stream into parts, and stores each part while the next is being filled.
type uploader struct {
	ctx   context.Context
	group *errgroup.Group
	store storage.Store
	path  string

	// free holds the buffers that are not in use. A nil buffer has yet to be allocated.
	free    chan []byte
	filling []byte
	parts   []*Part
}

// upload stores what produce writes, and returns the parts. No request is in flight when it returns.
func upload(ctx context.Context, store storage.Store, path string, produce func(*uploader) error) ([]Part, error) {
	group, ctx := errgroup.WithContext(ctx)
	u := &uploader{ctx: ctx, group: group, store: store, path: path, free: make(chan []byte, partsInMemory)}
	for range partsInMemory {
		u.free <- nil
	}
	group.Go(func() error {
		if err := produce(u); err != nil || len(u.filling) == 0 {
			return err
		}
		return u.send()
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	parts := make([]Part, len(u.parts))
	for index, part := range u.parts {
		parts[index] = *part
	}
	return parts, nil
}

func (u *uploader) Write(p []byte) (written int, err error) {
	for written < len(p) {
		if u.filling == nil {
			select {
			case <-u.ctx.Done():
				return written, errors.WithStack(u.ctx.Err())
			case u.filling = <-u.free:
			}
			if u.filling == nil {
				u.filling = make([]byte, 0, partSize)
			}
		}
		n := min(len(p)-written, partSize-len(u.filling))
		u.filling = append(u.filling, p[written:written+n]...)
		written += n
		if len(u.filling) == partSize {
			if err := u.send(); err != nil {
				return written, err
			}
		}
	}
	return written, nil
}

// send starts to store the buffer that was being filled.
func (u *uploader) send() error {
	if len(u.parts) == maxParts {
		return errors.Errorf("the data is too large: a backup holds at most %d GiB after compression", maxParts*int64(partSize)>>30)
	}
	content, key := u.filling, partKey(u.path, len(u.parts))
	part := &Part{Size: int64(len(content))}
	u.parts, u.filling = append(u.parts, part), nil
	u.group.Go(func() error {
		part.SHA256 = digest(content)
		return retry(u.ctx, func() error {
			object, err := u.store.Put(u.ctx, key, bytes.NewReader(content), part.Size)
			if err == nil {
				part.Tag = object.Tag
				u.free <- content[:0]
			}
			return err
		})
	})
	return nil
}
