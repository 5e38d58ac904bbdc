package backup

import (
	"bytes"
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/storage"
)

// cleanupTimeout bounds the cleanup after a failed Write, so that it fits in a pod's grace period. A later Sweep
// deletes whatever is left.
const cleanupTimeout = 10 * time.Second

// Write stores a directory as the backup at path, and returns the manifest with its sizes and parts filled in. The
// directory must not change meanwhile. If skip is not nil, it selects files and whole directories to leave out.
//
// The manifest is written last, and only after a listing has shown every part with the right size and tag. So
// whatever has a manifest is complete. Say that the pod is killed after storing data.000001 and data.000002 of three.
// There is no manifest, so no restore chooses the backup and retention does not count it. The next Write or Sweep
// deletes the two parts. A path that has a manifest is never written again.
func Write(ctx context.Context, store storage.Store, path, dir string, skip func(relative string) bool, manifest Manifest) (Manifest, error) {
	if err := checkPath(path); err != nil {
		return Manifest{}, err
	}
	manifest.Time = manifest.Time.Add(time.Second - 1).Truncate(time.Second).UTC()
	if err := manifest.validateMetadata(); err != nil {
		return Manifest{}, errors.Wrap(err, "the backup cannot be stored")
	}
	// An earlier attempt may have left more parts than this one will overwrite.
	if taken, err := sweepDirectory(ctx, store, path); err != nil {
		return Manifest{}, err
	} else if taken {
		return Manifest{}, errors.Errorf("there is a backup at %s already, and it is never overwritten", path)
	}

	content, err := writeParts(ctx, store, path, dir, skip, &manifest)
	manifestSent := err == nil
	if manifestSent {
		err = retry(ctx, func() error {
			_, err := store.Put(ctx, manifestKey(path), bytes.NewReader(content), int64(len(content)))
			return err
		})
	}
	if err == nil {
		return manifest, nil
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if manifestSent {
		// The manifest may have been stored although the response was lost, so it has to be deleted too.
		_ = Remove(ctx, store, path)
	} else {
		_, _ = sweepDirectory(ctx, store, path)
	}
	return Manifest{}, err
}

// writeParts stores the parts and adds them to the manifest. It returns the encoded manifest once the storage lists
// every part.
func writeParts(ctx context.Context, store storage.Store, path, dir string, skip func(string) bool, manifest *Manifest) ([]byte, error) {
	var err error
	manifest.Parts, err = upload(ctx, store, path, func(to *uploader) (err error) {
		manifest.DataSize, err = pack(to.ctx, to, dir, skip)
		return err
	})
	if err != nil {
		return nil, err
	}
	var objects map[string]storage.Object
	if err := retry(ctx, func() (err error) {
		objects, err = listByKey(ctx, store, path)
		return err
	}); err != nil {
		return nil, err
	}
	for index, part := range manifest.Parts {
		if object := objects[partKey(path, index)]; object.Size != part.Size || object.Tag != part.Tag {
			return nil, errors.Errorf("%s is gone or has changed since it was written: check what else writes to the storage",
				partKey(path, index))
		}
	}
	content, err := manifest.encode()
	if err != nil {
		return nil, err
	}
	// Never store a manifest that Read would reject.
	if _, err := decode(content); err != nil {
		return nil, errors.Errorf("the backup's manifest cannot be stored: %v", err)
	}
	return content, nil
}
