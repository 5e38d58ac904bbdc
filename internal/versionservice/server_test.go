package versionservice

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/testkit"
)

func writeCatalogue(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "catalogue.yaml")
	testkit.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func serveCatalogue(t *testing.T, text string) (endpoint, path string) {
	t.Helper()
	path = writeCatalogue(t, text)
	handler, err := Handler(path)
	testkit.Check(t, err)
	endpoint, _ = start(t, handler)
	return endpoint, path
}

func TestRoutes(t *testing.T) {
	handler, err := Handler(writeCatalogue(t, twoProducts))
	testkit.Check(t, err)
	for _, test := range []struct {
		method, path string
		status       int
		body         string
	}{
		{"GET", "/healthz", 200, "ok"},
		{"GET", "/versions/v1/pxc-operator", 200, `{"versions":[{"product":"pxc-operator","operator":"1.20.0",`},
		{"GET", "/versions/v1/unknown", 200, `{"versions":[]}`},
		{"GET", "/versions/v1/ps-operator/0.10.0", 200, `{"versions":[{"product":"ps-operator","operator":"0.10.0","matrix":{}}]}`},
		{"GET", "/versions/v1/ps-operator/7", 404, `{"code":5,"message":"the catalogue has no release \"7\" of \"ps-operator\"","details":[]}`},
		{"GET", "/versions/v1/ps-operator/0.10.0/latest", 404, `{"code":5,"message":"only `},
		{"GET", "/other", 404, "404 page not found"},
		{"POST", "/versions/v1/ps-operator", 405, "Method Not Allowed"},
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), test.method, test.path, nil))
		if response.Code != test.status || !strings.HasPrefix(response.Body.String(), test.body) {
			t.Errorf("%s %s: got %d %s", test.method, test.path, response.Code, response.Body)
		}
	}
}

func TestTheLastGoodCatalogueIsServed(t *testing.T) {
	endpoint, path := serveCatalogue(t, short)
	write := func(text string) func() error {
		return func() error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	for _, step := range []struct {
		name   string
		change func() error
		want   string
	}{
		{"changed", write(strings.ReplaceAll(short, "8.4.2", "8.4.3")), "8.4.3"},
		{"broken", write("mysql: ["), "8.4.3"},
		{"emptied", write(""), "8.4.3"},
		{"removed", func() error { return os.Remove(path) }, "8.4.3"},
		{"repaired", write(short), "8.4.2"},
	} {
		testkit.Check(t, step.change())
		got, err := NewClient().Offers(t.Context(), endpoint, []string{"mysql"})
		if err != nil || len(got["mysql"]) != 1 || got["mysql"][0].Version != step.want {
			t.Errorf("%s: got %v and %v, want %s", step.name, got, err, step.want)
		}
	}
}

func TestTheCommandRefusesBadInput(t *testing.T) {
	for want, args := range map[string][]string{
		"--catalogue is required": {},
		"no such file":            {"--catalogue", filepath.Join(t.TempDir(), "missing")},
		"not a regular file":      {"--catalogue", t.TempDir()},
		"larger than 4 MiB":       {"--catalogue", writeCatalogue(t, short+strings.Repeat("\n", maxSize))},
		"yaml: it lists no image": {"--catalogue", writeCatalogue(t, "")},
		"--listen":                {"--catalogue", writeCatalogue(t, short), "--listen", "8080"},
	} {
		command := Command()
		command.SetArgs(args)
		command.SetOut(io.Discard)
		command.SetErr(io.Discard)
		if err := command.ExecuteContext(t.Context()); !says(err, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// closingListener tells when the server has begun to stop.
type closingListener struct {
	net.Listener
	closed chan struct{}
}

func (l closingListener) Close() error {
	close(l.closed)
	return l.Listener.Close()
}

func TestAStopLetsARequestFinish(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	listener, ended := closingListener{socket, make(chan struct{})}, make(chan error)
	go func() {
		ended <- serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			stop()
			<-listener.closed
			answer(http.StatusOK, twoProducts)(w, r)
		}))
	}()
	_, err = NewClient().Offers(t.Context(), "http://"+socket.Addr().String(), []string{"mysql"})
	testkit.Check(t, err)
	testkit.Check(t, <-ended)
}
