package mysqlcluster

import (
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

const automatic = "{upgradeOptions: {apply: recommended, soak: 0s}}"

func offer(component, repository, release string) map[string][]version.Offer {
	return map[string][]version.Offer{component: {{Version: release, Image: repository + ":" + release, Status: "recommended"}}}
}

// checkVersions runs the version job, and returns what it says.
func (f *fixture) checkVersions(offers map[string][]version.Offer, failure error) string {
	check := f.cluster().CheckVersions(offers, failure)
	f.patch(check.Patches)
	check.Record(&f.object.Status)
	return f.object.Status.Upgrade.Message
}

func TestGitCannotUndoAnUpgrade(t *testing.T) {
	for _, inGit := range []string{"", "ours:stable"} {
		f := running(t, "8.4.0", "{mysqlOpts: {image: '"+inGit+"'}}").spec(automatic)
		repository := map[string]string{"": "mysql", "ours:stable": "ours"}[inGit]
		before, after := f.cluster().last.MysqlImage, repository+":8.4.3"
		expectText(t, f.checkVersions(offer("mysql", repository, "8.4.3"), nil), "mysql moves to "+after)
		f.object.Spec.MysqlOpts.Image = inGit

		f.expect(before, "RollingOut", "waiting for the Job")
		f.answerCheck("8.4.3", nil)
		f.expect(after, "RollingOut", "replacing db-mysql-2")
		f.observed.Check = ObservedJob{}
		f.start(2, "8.4.3")
		f.expect(after, "RollingOut", "replacing db-mysql-0")
		if !Upgrading(&f.object) {
			t.Error("it holds no slot")
		}
		f.start(0, "8.4.3")
		f.start(1, "8.4.3")
		f.expect(after, "Ready", "")
		expectText(t, f.checkVersions(offer("mysql", repository, "8.4.3"), nil), "mysql stays")
		if Upgrading(&f.object) || f.object.Spec.MysqlOpts.Image != inGit || f.object.Status.Version != "8.4.3" {
			t.Errorf("it ends as %+v", f.object)
		}
	}
}

func TestAnOfferThatFailsIsTakenOutOfTheSpec(t *testing.T) {
	for text, fail := range map[string]func(*fixture){
		"cannot be pulled": func(f *fixture) {
			f.runCheck(pullFails)
			f.expect("mysql:8.4.0", "RollingOut", "waiting for the Job")
			f.pass(patience)
		},
		"must be upgraded": func(f *fixture) { f.answerCheck("26.7.0", nil) },
		"bad table": func(f *fixture) {
			f.answerCheck("8.4.2", nil)
			f.reconcile()
			f.start(2, "8.4.2")
			f.reports[2] = failing()
			f.expect("mysql:8.4.0", "RollingOut", "replacing db-mysql-2")
			f.start(2, "8.4.0")
		},
	} {
		t.Run(text, func(t *testing.T) {
			f := on(t, "8.4.0").spec(automatic)
			f.checkVersions(offer("mysql", "mysql", "8.4.2"), nil)
			fail(f)
			f.expect("mysql:8.4.0", "Ready", "")
			expectText(t, f.object.Status.Upgrade.Message, "mysql:8.4.2 was rejected", text)
			f.checkVersions(offer("mysql", "mysql", "8.4.2"), nil)
			if image := f.object.Spec.MysqlOpts.Image; image != "mysql:8.4.0" || Upgrading(&f.object) {
				t.Errorf("the spec has %s", image)
			}
		})
	}
}

func TestABadEditDuringAnUpgradeIsNotTheImagesFault(t *testing.T) {
	f := on(t, "8.4.0").spec(automatic)
	f.checkVersions(offer("mysql", "mysql", "8.4.2"), nil)
	f.spec("{mysqlOpts: {mysqlConf: {typo: 1}}}").answerCheck("8.4.2", &protocol.Problem{Reason: protocol.ReasonInvalidConfig})
	f.expect("mysql:8.4.0", "InvalidConfig", "waiting for an image")
}

func TestAnEvictedCheckIsNotTheImagesFault(t *testing.T) {
	f := on(t, "8.4.0").spec(automatic)
	f.checkVersions(offer("mysql", "mysql", "8.4.2"), nil)
	f.runCheck("{containerStatuses: [{name: mysql, state: {terminated: {exitCode: 137}}}]}")
	f.expect("mysql:8.4.0", "CheckFailed", "waiting for an image")
}

func TestTheVersionJobStaysInItsSeriesWhileAccountsWouldBeLockedOut(t *testing.T) {
	f := on(t, "8.0.33").spec("{upgradeOptions: {apply: 8.4-recommended}}")
	f.reports[1].Precheck.NativePassword = []string{"legacy@%"}
	expectText(t, f.checkVersions(offer("mysql", "mysql", "8.4.2"), nil), "mysql stays", "legacy@%")
	f.expect("mysql:8.0.33", "Ready", "")
}

func TestTrackedSidecars(t *testing.T) {
	const spec = "{podPolicy: {sidecars: [{name: logs, image: 'mirror.example.com/fluentbit:5.0.1'}]}, upgradeOptions: {sidecars: {logs: logCollector}}}"
	f := running(t, "8.4.2", spec).spec(automatic)
	expectSidecar := func(tag, reason, step string) {
		t.Helper()
		f.expect("mysql:8.4.2", reason, step)
		if got := f.object.Status.Components[1].Image; got != "mirror.example.com/fluentbit:"+tag {
			t.Fatalf("the sidecar runs %s, want %s", got, tag)
		}
	}
	f.checkVersions(offer("logCollector", "fluentbit", "5.0.6"), nil)
	expectSidecar("5.0.6", "RollingOut", "replacing db-mysql-2")
	for ordinal := range 3 {
		f.start(ordinal, "8.4.2")
	}
	f.reconcile()
	f.spec(spec)
	expectSidecar("5.0.6", "Ready", "")
	expectText(t, f.object.Status.Components[1].Message, "5.0.1 is held")

	f.checkVersions(offer("logCollector", "fluentbit", "5.0.7"), nil)
	f.reconcile()
	f.start(2, "8.4.2")
	f.podStatus(2, sidecarFails)
	expectSidecar("5.0.7", "ImagePullFailed", "waiting for db-mysql-2")
	f.pass(patience)
	expectSidecar("5.0.6", "ImagePullFailed", "replacing db-mysql-2")
	f.start(2, "8.4.2")
	expectSidecar("5.0.6", "Ready", "")
}

func TestANewClusterRunsWhatApplyResolvesTo(t *testing.T) {
	down := errors.New("no answer")
	for _, tc := range []struct {
		apply   string
		offers  map[string][]version.Offer
		failure error
		want    string
	}{
		{"8.0-recommended", offer("mysql", "percona/percona-server", "8.0.46"), nil, "percona/percona-server:8.0.46"},
		{"recommended", nil, down, "mysql:8.4.2"},
		{"8.4-latest", nil, down, "mysql:8.4.2"},
		{"8.0-recommended", nil, down, ""},
		{"8.4.0", nil, down, ""},
	} {
		f := healthy(t).spec("{upgradeOptions: {apply: " + tc.apply + "}}")
		if f.observed = (Observed{Time: now}); !f.cluster().AwaitsImage() {
			t.Errorf("%s: it does not wait for the service", tc.apply)
		}
		f.checkVersions(tc.offers, tc.failure)
		next, err := f.cluster().NextTemplate()
		if f.must(err); next.MysqlImage != tc.want {
			t.Errorf("%s: got %q, want %q", tc.apply, next.MysqlImage, tc.want)
		}
		if tc.want == "" {
			expectText(t, f.cluster().NextStatus(nil).LastOperation.Message, "no answer", "spec.mysqlOpts.image")
		}
	}
}
