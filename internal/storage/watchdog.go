package storage

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"
)

const (
	// patience is how long a call may go without moving a byte.
	idleTimeout = 30 * time.Second
	// maxResponseBytes bounds every answer but an object's content. A page of a listing has about a megabyte at most.
	maxResponseBytes = 16 << 20
	// maxRequests ends a listing whose pages never do.
	maxRequests = 50_000
)

var (
	errTimedOut = errors.New("stalled")
	errEndless  = errors.New("the server's answer does not end: check that the endpoint is an S3 server")
)

// watchdog ends a call that makes no progress. A fixed deadline would also end a large transfer on a slow line.
type watchdog struct {
	cancel      context.CancelCauseFunc
	timer       *time.Timer
	idleTimeout time.Duration
	requests    atomic.Int64
}

type watchdogKey struct{}

func startWatchdog(ctx context.Context, idleTimeout time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	dog := &watchdog{cancel: cancel, idleTimeout: idleTimeout, timer: time.AfterFunc(idleTimeout, func() { cancel(errTimedOut) })}
	return context.WithValue(ctx, watchdogKey{}, dog), dog
}

func (w *watchdog) reset() { w.timer.Reset(w.idleTimeout) }

// pause lasts until the next feed.
func (w *watchdog) pause() { w.timer.Stop() }

func (w *watchdog) stop() {
	w.pause()
	w.cancel(nil)
}

// watchedTransport tells a request's watchdog of the bytes that pass either way.
type watchedTransport struct{ http.RoundTripper }

func (t watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	dog, watched := request.Context().Value(watchdogKey{}).(*watchdog)
	if !watched {
		return t.RoundTripper.RoundTrip(request)
	}
	if dog.requests.Add(1) > maxRequests {
		dog.cancel(errEndless)
	}
	if request.Body != nil && request.Body != http.NoBody {
		request = request.Clone(request.Context())
		request.Body = &watchedBody{ReadCloser: request.Body, dog: dog}
	}
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	dog.reset()
	content := request.Method == http.MethodGet && request.URL.RawQuery == "" && response.StatusCode == http.StatusOK
	response.Body = &watchedBody{ReadCloser: response.Body, dog: dog, bounded: !content}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	dog     *watchdog
	bounded bool
	read    int64
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.bounded && b.read > maxResponseBytes {
		b.dog.cancel(errEndless)
		return 0, errEndless
	}
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.read += int64(n)
		b.dog.reset()
	}
	return n, err
}
