package controllers_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"risso.dev/mysql-operator/controllers"
)

// tap sits between the operator and the API server.
type tap struct {
	mutex  sync.Mutex
	writes []string
	// failing makes each write fail that has this text in its method and path.
	failing string
	// forbidden has each write refused, as by a policy, that has this text in its path or its content type.
	forbidden atomic.Pointer[string]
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

// startOperator replaces the running operator, if there is one.
func (w *world) startOperator() {
	w.stopOperator()
	restConfig := rest.CopyConfig(operatorConfig)
	restConfig.QPS = -1
	restConfig.Wrap(w.tap.wrap)
	ctx, cancel := context.WithCancel(w.Context())
	mgr, err := controllers.NewManager(ctx, restConfig, manager.Options{
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	}, controllers.Options{Defaults: w.defaults, Namespace: w.namespace, WatchNodes: true, MaxConcurrentUpgrades: 1})
	ended := make(chan error, 1)
	w.stopOperator = sync.OnceFunc(func() {
		cancel()
		w.must(<-ended)
	})
	if err != nil {
		ended <- nil
		w.Fatal(err)
	}
	go func() { ended <- mgr.Start(ctx) }()
}

// reconcileAgain returns once a whole reconcile has run that began after the call.
func (w *world) reconcileAgain() {
	w.Helper()
	// The first to end may have begun before.
	goal := w.reconciles() + 2
	w.eventually("another reconcile", func() bool {
		w.patch(&corev1.ServiceAccount{}, "db-mysql", `metadata: {annotations: {poke: "`+strconv.FormatInt(time.Now().UnixNano(), 10)+`"}}`)
		return w.reconciles() >= goal
	})
}

func (w *world) reconciles() (total float64) {
	families, err := metrics.Registry.Gather()
	w.must(err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "controller_runtime_reconcile_total" && metric.GetLabel()[0].GetValue() == "mysqlcluster" {
				total += metric.GetCounter().GetValue()
			}
		}
	}
	return total
}

// expectNoWrites lets the operator catch up with its own writes, does something, and counts what it writes then.
func (w *world) expectNoWrites(when string, action func()) {
	w.Helper()
	w.eventually("the operator to come to rest", func() bool {
		w.reconcileAgain()
		return len(w.tap.take("")) == 0
	})
	before := w.cluster().Status
	action()
	w.reconcileAgain()
	w.reconcileAgain()
	if writes := w.tap.take(""); len(writes) > 0 {
		w.Errorf("%s the operator wrote: %v\n%s", when, writes, cmp.Diff(before, w.cluster().Status))
	}
}
