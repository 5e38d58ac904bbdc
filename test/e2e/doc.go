// Package e2e holds the scenarios, which run on real kubelets and real mysqld. Run them with `make e2e`.
//
// A cluster takes long to start, so one test takes one through many steps. RUN=Test/step picks a step. One that
// builds on earlier steps needs those picked too.
package e2e
