package controllers_test

import (
	"context"
	"strconv"
	"sync"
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
