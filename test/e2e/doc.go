// Package e2e holds the scenarios, which run on real kubelets and real mysqld.
//
// `make e2e` runs those of CI. `make e2e-long` runs those in the files named *_long_test.go, which have the build tag long.
//
// A cluster takes long to start, so each scenario takes one cluster through many steps. RUN=Test/step picks a step.
// If that step builds on earlier ones, pick those too.
package e2e
