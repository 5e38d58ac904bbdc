package storage

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/pkg/errors"
	"golang.org/x/sync/errgroup"
)

const (
	parallelDeletes = 16
	// maxSinglePut is the size above which Put uses a multipart upload. S3 takes at most 5 GiB in one request.
	maxSinglePut = 4 << 30
)

// s3Store keeps objects below a prefix in an S3 bucket.
type s3Store struct {
	client       *minio.Core
	host, bucket string
	// prefix is empty, or ends in a slash.
	prefix string

	// These limits come from the constants of the same names. Tests lower them.
	idleTimeout  time.Duration
	maxListed    int
	maxSinglePut int64
}

func (s *s3Store) Put(ctx context.Context, key string, content io.ReaderAt, size int64) (Object, error) {
	if err := CheckKey(key); err != nil {
		return Object{}, err
	}
	// Content-MD5 is the one checksum that every S3 server verifies.
	sum := md5.New()
	if err := copyContent(ctx, sum, content, size); err != nil {
		return Object{}, errors.Wrap(err, "reading what is to be stored")
	}
	ctx, dog := startWatchdog(ctx, s.idleTimeout)
	defer dog.stop()
	var (
		body    = io.NewSectionReader(content, 0, size)
		options = minio.PutObjectOptions{DisableContentSha256: true, SendContentMd5: true}
		stored  minio.UploadInfo
		err     error
	)
	if size > s.maxSinglePut {
		stored, err = s.client.Client.PutObject(ctx, s.bucket, s.prefix+key, body, size, options)
	} else {
		digest := base64.StdEncoding.EncodeToString(sum.Sum(nil))
		stored, err = s.client.PutObject(ctx, s.bucket, s.prefix+key, body, size, digest, "", options)
	}
	if err != nil {
		return Object{}, s.explain(ctx, "writing to", err)
	}
	return Object{Key: key, Size: size, Tag: tagOf(stored.ETag)}, nil
}

func (s *s3Store) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	ctx, dog := startWatchdog(ctx, s.idleTimeout)
	body, _, _, err := s.client.GetObject(ctx, s.bucket, s.prefix+key, minio.GetObjectOptions{})
	if err != nil {
		defer dog.stop()
		if isMissing(err) || isDenied(err) && s.listsAsMissing(ctx, key) {
			return nil, notFound(key)
		}
		return nil, s.explain(ctx, "reading from", err)
	}
	dog.pause()
	return &download{ctx: ctx, store: s, dog: dog, body: body}, nil
}

// listsAsMissing reports whether a listing works, and does not show the key. Under a policy that limits listing to a
// prefix, some servers deny a read of a missing key, and only a listing tells that from credentials that are wrong.
func (s *s3Store) listsAsMissing(ctx context.Context, key string) bool {
	for info := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.prefix + key, FetchOwner: new(false)}) {
		if info.Err != nil || info.Key == s.prefix+key {
			return false
		}
	}
	return ctx.Err() == nil
}

// download is the body of an object. Its watchdog runs only during a Read, because the time between two reads is the
// caller's delay and not the server's.
type download struct {
	ctx   context.Context
	store *s3Store
	dog   *watchdog
	body  io.ReadCloser
}

func (d *download) Read(p []byte) (int, error) {
	d.dog.reset()
	defer d.dog.pause()
	n, err := d.body.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // A wrapped io.EOF is a broken connection.
		err = d.store.explain(d.ctx, "reading from", err)
	}
	return n, err
}

func (d *download) Close() error {
	defer d.dog.stop()
	return errors.WithStack(d.body.Close())
}

func (s *s3Store) List(ctx context.Context, dir string) ([]Object, error) {
	return s.ListAfter(ctx, dir, "")
}

func (s *s3Store) ListAfter(ctx context.Context, dir, after string) ([]Object, error) {
	var objects []Object
	err := s.list(ctx, dir, after, true, func(name string, info minio.ObjectInfo) {
		// CheckKey leaves out the empty objects, ending in a slash, that web consoles create as directory markers.
		if key := withSlash(dir) + name; CheckKey(key) == nil {
			objects = append(objects, Object{Key: key, Size: info.Size, Tag: tagOf(info.ETag)})
		}
	})
	if err != nil {
		return nil, err
	}
	sortByKey(objects)
	return objects, nil
}

func (s *s3Store) Directories(ctx context.Context, dir string) ([]string, error) {
	var names []string
	err := s.list(ctx, dir, "", false, func(name string, _ minio.ObjectInfo) {
		if name, rest, isDirectory := strings.Cut(name, "/"); isDirectory && rest == "" && CheckKey(name) == nil {
			names = append(names, name)
		}
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// list visits each entry below a directory, with its name relative to that directory.
func (s *s3Store) list(ctx context.Context, dir, after string, recursive bool, visit func(string, minio.ObjectInfo)) error {
	if err := checkDirectory(dir); err != nil {
		return err
	}
	ctx, dog := startWatchdog(ctx, s.idleTimeout)
	defer dog.stop()
	options := minio.ListObjectsOptions{Prefix: s.prefix + withSlash(dir), Recursive: recursive, FetchOwner: new(false)}
	if after != "" {
		options.StartAfter = options.Prefix + after
	}
	count := 0
	for info := range s.client.ListObjectsIter(ctx, s.bucket, options) {
		if info.Err != nil {
			return s.explain(ctx, "listing", info.Err)
		}
		count++
		if count > s.maxListed {
			return tooMany(dir, s.maxListed)
		}
		if name, below := strings.CutPrefix(info.Key, options.Prefix); below {
			visit(name, info)
		}
	}
	// The iterator ends without an error when its context ends, so a partial listing would pass for a whole one.
	if err := ctx.Err(); err != nil {
		return s.explain(ctx, "listing", err)
	}
	return nil
}

// Delete sends one request for each object, because not every server supports bulk deletion.
func (s *s3Store) Delete(ctx context.Context, keys ...string) error {
	if err := checkKeys(keys); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelDeletes)
	for _, key := range keys {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			ctx, dog := startWatchdog(running, s.idleTimeout)
			defer dog.stop()
			if err := s.client.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{}); err != nil && !isMissing(err) {
				return s.explain(ctx, "deleting from", err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return errors.WithStack(ctx.Err())
}

func tagOf(etag string) string { return strings.Trim(etag, `"`) }
