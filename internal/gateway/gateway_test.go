package gateway_test

import (
	"log/slog"
	"os"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

// log collects what the gateways log.
var log = &testkit.Log{}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	os.Exit(m.Run())
}

// TestGateway runs what depends on the server on every release, and the rest on one.
func TestGateway(t *testing.T) {
	for _, release := range tools.MysqlVersions() {
		t.Run(release, func(t *testing.T) {
			s := startServers(t, release)
			for _, test := range []struct {
				name         string
				run          func(*testing.T, *servers)
				everyRelease bool
			}{
				{"Differential", testDifferential, true},
				{"Accounts", testAccounts, true},
				{"WithoutTLS", testWithoutTLS, true},
				{"Compression", testCompression, true},
				{"Kill", testKill, true},
				{"ClientCertificates", testClientCertificates, false},
				{"ChangedPassword", testChangedPassword, false},
				{"FailedLogins", testFailedLogins, false},
				{"InterruptedLogins", testInterruptedLogins, true},
				{"Limits", testLimits, false},
				{"Certificates", testCertificates, false},
				{"Transactions", testTransactions, false},
				{"BusyPool", testBusyPool, false},
				{"AbandonedHandover", testAbandonedHandover, false},
				{"NothingRunsTwice", testNothingRunsTwice, false},
				{"HiddenState", testHiddenState, false},
				{"LostResults", testLostResults, false},
				{"SessionsAtRest", testSessionsAtRest, false},
				{"Shedding", testShedding, false},
				{"FollowUps", testFollowUps, false},
				{"AbandonedCursor", testAbandonedCursor, false},
				{"Statements", testStatements, false},
				{"ClosedByTheServer", testClosedByTheServer, false},
				{"ClientLeaves", testClientLeaves, false},
				{"Readers", testReaders, false},
				{"Replication", testReplication, false},
				{"Drain", testDrain, false},
				{"DriverSuite", testDriverSuite, true},
			} {
				if test.everyRelease || release == "8.4.2" {
					t.Run(test.name, func(t *testing.T) {
						before := len(log.String())
						defer func() {
							if text := log.String()[before:]; t.Failed() {
								t.Logf("The end of the gateway's log:\n%s", text[max(len(text)-2000, 0):])
							}
						}()
						test.run(t, s)
						if text := log.String()[before:]; strings.Contains(text, appPassword) || strings.Contains(text, "panicked") {
							t.Error("the log has a password, or a panic")
						}
					})
				}
			}
		})
	}
}
