package storage_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
	"risso.dev/mysql-operator/internal/testkit"
)

// These servers misbehave in ways that a real one cannot be asked to.

func storeAt(t *testing.T, endpoint string) storage.Store {
	return connect(t, protocol.S3{Bucket: "bucket", Endpoint: endpoint, Region: "here"}, server.Credentials)
}

func serve(t *testing.T, handler http.HandlerFunc) storage.Store {
	fake := httptest.NewServer(handler)
	t.Cleanup(fake.Close)
	return storeAt(t, fake.URL)
}

func beginObject(w http.ResponseWriter, size int) {
	w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
	w.Header().Set("Content-Length", fmt.Sprint(size))
}

func send(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	w.(http.Flusher).Flush()
}

func TestAHangingServer(t *testing.T) {
	const timedOut = "no answer for 200ms"
	hanging := func(t *testing.T, before func(http.ResponseWriter)) storage.Store {
		t.Parallel()
		store := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			before(w)
			<-t.Context().Done()
		})
		storage.SetIdleTimeout(store, 200*time.Millisecond)
		return store
	}
	t.Run("in the handshake", func(t *testing.T) {
		silent := httptest.NewUnstartedServer(nil)
		defer silent.Close()
		store := storeAt(t, silent.Listener.Addr().String())
		storage.SetIdleTimeout(store, 200*time.Millisecond)
		wantAllFail(t, store, timedOut)
	})
	t.Run("before the answer", func(t *testing.T) {
		wantAllFail(t, hanging(t, func(http.ResponseWriter) {}), timedOut)
	})
	t.Run("in an upload", func(t *testing.T) {
		_, err := hanging(t, func(http.ResponseWriter) {}).Put(t.Context(), "x", strings.NewReader(random(32<<20)), 32<<20)
		wantError(t, err, timedOut)
	})
	t.Run("in the answer", func(t *testing.T) {
		all := calls(t.Context(), hanging(t, func(w http.ResponseWriter) {
			beginObject(w, 1000)
			send(w, "<ListBucketResult>")
		}), "x")
		for _, name := range []string{"Open", "List", "Directories"} {
			wantError(t, all[name](), timedOut)
		}
	})
}

// Each transfer takes longer than the idle timeout, but makes progress far more often.
func TestSlownessIsNoHang(t *testing.T) {
	const idleTimeout, step, steps = 3 * time.Second, 50 * time.Millisecond, 70
	t.Parallel()
	slow := func(t *testing.T) storage.Store {
		store := serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if r.Method == http.MethodPut {
				return
			}
			beginObject(w, steps)
			for range steps {
				send(w, "x")
				time.Sleep(step)
			}
		})
		storage.SetIdleTimeout(store, idleTimeout)
		return store
	}
	results := make(chan error)
	go func() {
		_, err := get(t.Context(), slow(t), "x")
		results <- err
	}()
	go func() {
		_, err := slow(t).Put(t.Context(), "x", &slowAfterChecksum{step: step}, steps)
		results <- err
	}()
	go func() {
		file, err := slow(t).Open(t.Context(), "x")
		if err == nil {
			defer file.Close()
			_, _ = file.Read(make([]byte, 1))
			time.Sleep(steps * step)
			_, err = io.ReadAll(file)
		}
		results <- err
	}()
	for range 3 {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
}

// slowAfterChecksum gives all of its content to the first read, which is for the checksum, and then one byte per
// step.
type slowAfterChecksum struct {
	step time.Duration
	read atomic.Bool
}

func (s *slowAfterChecksum) ReadAt(p []byte, _ int64) (int, error) {
	if s.read.Swap(true) {
		time.Sleep(s.step)
		p = p[:1]
	}
	clear(p)
	return len(p), nil
}

func TestAFailingServer(t *testing.T) {
	s3Error := func(code string) string {
		return "<Error><Code>" + code + "</Code><Message>request %s</Message></Error>"
	}
	for want, answer := range map[string]struct {
		status int
		body   string
	}{
		"500 Internal Server Error (InternalError)": {500, s3Error("InternalError")},
		"the storage is full":                       {507, s3Error("XMinioStorageFull")},
		"502 Bad Gateway, and not in S3's form":     {502, "<html>request %s</html>"},
		"404 Not Found, and not in S3's form":       {404, "no backend for request %s"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			wantAllFail(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(answer.status)
				_, _ = fmt.Fprintf(w, answer.body, rand.Text())
			}), want)
		})
	}
}

func TestARefusedConnection(t *testing.T) {
	t.Parallel()
	// A socket that is bound and does not listen refuses, and keeps the port from everyone else.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	testkit.Check(t, err)
	defer func() { testkit.Check(t, syscall.Close(socket)) }()
	testkit.Check(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	testkit.Check(t, err)
	wantAllFail(t, storeAt(t, fmt.Sprint("127.0.0.1:", address.(*syscall.SockaddrInet4).Port)), "connection refused")
}

func TestAPassingFailureIsRetried(t *testing.T) {
	var requests atomic.Int64
	put(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		attempt := requests.Add(1)
		if attempt == 1 || string(content) != "whole" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}), "x", "whole")
}

func TestADownloadThatIsCutShort(t *testing.T) {
	_, err := get(t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
		beginObject(w, 10)
		send(w, "half")
	}), "x")
	wantError(t, err, "the connection was dropped")
}

func TestAnEndlessAnswer(t *testing.T) {
	_, err := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for send(w, "<ListBucketResult><Name>"); r.Context().Err() == nil; {
			send(w, strings.Repeat("x", 1<<20))
		}
	}).List(t.Context(), "x")
	wantError(t, err, "does not end")
}
