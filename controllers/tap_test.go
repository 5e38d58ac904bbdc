package controllers_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// tap sits between the operator and the API server.
type tap struct {
	mutex  sync.Mutex
	writes []string
	// failing makes each write fail that has this text in its method and path.
	failing string
	// forbidden has each write refused, as by a policy, that has this text in its path or its content type.
	forbidden atomic.Pointer[string]
	// hanging has each write wait until it is given up that has this text in its path.
	hanging atomic.Pointer[string]
	// podWatch is locked to keep changes of pods from the operator's cache.
	podWatch sync.RWMutex
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (t *tap) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		if request.Method != http.MethodGet && !t.admit(request) {
			return nil, io.ErrClosedPipe
		}
		if text := t.forbidden.Load(); text != nil && request.Method != http.MethodGet &&
			strings.Contains(request.URL.Path+request.Header.Get("Content-Type"), *text) {
			return &http.Response{StatusCode: http.StatusForbidden, Body: io.NopCloser(strings.NewReader("against the policy"))}, nil
		}
		if text := t.hanging.Load(); text != nil && request.Method != http.MethodGet && strings.Contains(request.URL.Path, *text) {
			<-request.Context().Done()
			return nil, request.Context().Err()
		}
		response, err := next.RoundTrip(request)
		if err == nil && request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, "/pods") {
			response.Body = gatedBody{response.Body, &t.podWatch}
		}
		return response, err
	})
}

func (t *tap) admit(request *http.Request) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	write := request.Method + " " + request.URL.Path
	t.writes = append(t.writes, write)
	return t.failing == "" || !strings.Contains(write, t.failing) || request.URL.Query().Has("dryRun")
}

func (t *tap) fail(path string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.failing = path
}

// take returns the writes since the last call that have this text, failed ones included.
func (t *tap) take(text string) []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	writes := slices.DeleteFunc(t.writes, func(write string) bool { return !strings.Contains(write, text) })
	t.writes = nil
	return writes
}

type gatedBody struct {
	io.ReadCloser
	gate *sync.RWMutex
}

func (b gatedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.gate.RLock()
	defer b.gate.RUnlock()
	return n, err
}
