package versioncheck_test

import (
	"testing"
	"time"

	"github.com/pkg/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
	"risso.dev/mysql-operator/internal/pipeline/versioncheck"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

type fixture = pipelinetest.Fixture

func TestAnAutomaticUpgradeNeedsAFreshBackup(t *testing.T) {
	f, offers := pipelinetest.BackedUp(t).Spec(pipelinetest.Automatic), pipelinetest.Offer("mysql", "mysql", "8.4.3")
	take := func(state v1alpha1.BackupState) {
		t.Helper()
		check := versioncheck.Choose(f.Plan(), offers, nil)
		if check.Backup == nil || len(check.Patches) > 0 {
			t.Fatalf("no backup comes first: %+v", check)
		}
		backup := f.AddBackup(check.Backup.Name, v1alpha1.BackupRunning)
		pipelinetest.ExpectText(t, versioncheck.WaitsUntil(f.Plan()), backup.Name)
		backup.Status.State, backup.Status.CompletionTime = state, metav1.NewTime(f.Observed.Time)
	}
	if check := versioncheck.Choose(f.Plan(), pipelinetest.Offer("mysql", "mysql", "8.4.2"), nil); check.Backup != nil {
		t.Error("a backup is taken although MySQL stays")
	}
	take(v1alpha1.BackupFailed)
	pipelinetest.ExpectText(t, f.CheckVersions(offers, nil), "mysql stays", "which comes first, failed")

	take(v1alpha1.BackupSucceeded)
	f.Advance(time.Hour)
	take(v1alpha1.BackupSucceeded)
	pipelinetest.ExpectText(t, f.CheckVersions(offers, nil), "mysql moves to mysql:8.4.3")
}

func TestGitCannotUndoAnUpgrade(t *testing.T) {
	for _, inGit := range []string{"", "ours:stable"} {
		f := pipelinetest.Running(t, "8.4.0", "{mysqlOpts: {image: '"+inGit+"'}}").Spec(pipelinetest.Automatic)
		repository := map[string]string{"": "mysql", "ours:stable": "ours"}[inGit]
		before, after := f.Plan().Topology.Applied.MysqlImage, repository+":8.4.3"
		pipelinetest.ExpectText(t, f.CheckVersions(pipelinetest.Offer("mysql", repository, "8.4.3"), nil), "mysql moves to "+after)
		f.Object.Spec.MysqlOpts.Image = inGit

		f.Expect(before, "RollingOut", "waiting for the Job")
		f.AnswerCheck("8.4.3", nil)
		f.Expect(after, "RollingOut", "replacing db-mysql-2")
		f.Observed.Check = observed.Job{}
		f.Start(2, "8.4.3")
		f.Expect(after, "RollingOut", "replacing db-mysql-0")
		if !upgrade.InProgress(&f.Object) {
			t.Error("it holds no slot")
		}
		f.Start(0, "8.4.3")
		f.Start(1, "8.4.3")
		f.Expect(after, "Ready", "")
		pipelinetest.ExpectText(t, f.CheckVersions(pipelinetest.Offer("mysql", repository, "8.4.3"), nil), "mysql stays")
		if upgrade.InProgress(&f.Object) || f.Object.Spec.MysqlOpts.Image != inGit || f.Object.Status.Version != "8.4.3" {
			t.Errorf("it ends as %+v", f.Object)
		}
	}
}

func TestAnOfferThatFailsIsTakenOutOfTheSpec(t *testing.T) {
	for text, fail := range map[string]func(*fixture){
		"cannot be pulled": func(f *fixture) {
			f.RunCheck(pipelinetest.PullFails)
			f.Expect("mysql:8.4.0", "RollingOut", "waiting for the Job")
			f.Advance(podhealth.GracePeriod)
		},
		"must be upgraded": func(f *fixture) { f.AnswerCheck("26.7.0", nil) },
		"bad table": func(f *fixture) {
			f.AnswerCheck("8.4.2", nil)
			f.Reconcile()
			f.Start(2, "8.4.2")
			f.Reports[2] = pipelinetest.Failing()
			f.Expect("mysql:8.4.0", "RollingOut", "replacing db-mysql-2")
			f.Start(2, "8.4.0")
		},
	} {
		t.Run(text, func(t *testing.T) {
			f := pipelinetest.RunningVersion(t, "8.4.0").Spec(pipelinetest.Automatic)
			f.CheckVersions(pipelinetest.Offer("mysql", "mysql", "8.4.2"), nil)
			fail(f)
			f.Expect("mysql:8.4.0", "Ready", "")
			pipelinetest.ExpectText(t, f.Object.Status.Upgrade.Message, "mysql:8.4.2 was rejected", text)
			f.CheckVersions(pipelinetest.Offer("mysql", "mysql", "8.4.2"), nil)
			if image := f.Object.Spec.MysqlOpts.Image; image != "mysql:8.4.0" || upgrade.InProgress(&f.Object) {
				t.Errorf("the spec has %s", image)
			}
		})
	}
}

func TestABadEditDuringAnUpgradeIsNotTheImagesFault(t *testing.T) {
	f := pipelinetest.RunningVersion(t, "8.4.0").Spec(pipelinetest.Automatic)
	f.CheckVersions(pipelinetest.Offer("mysql", "mysql", "8.4.2"), nil)
	f.Spec("{mysqlOpts: {mysqlConf: {typo: 1}}}").AnswerCheck("8.4.2", &protocol.Problem{Reason: protocol.ReasonInvalidConfig})
	f.Expect("mysql:8.4.0", "InvalidConfig", "waiting for an image")
}

func TestAnEvictedCheckIsNotTheImagesFault(t *testing.T) {
	f := pipelinetest.RunningVersion(t, "8.4.0").Spec(pipelinetest.Automatic)
	f.CheckVersions(pipelinetest.Offer("mysql", "mysql", "8.4.2"), nil)
	f.RunCheck("{containerStatuses: [{name: mysql, state: {terminated: {exitCode: 137}}}]}")
	f.Expect("mysql:8.4.0", "CheckFailed", "waiting for an image")
}

func TestTheVersionCheckStaysInItsSeriesWhileAccountsWouldBeLockedOut(t *testing.T) {
	f := pipelinetest.RunningVersion(t, "8.0.33").Spec("{upgradeOptions: {apply: 8.4-recommended}}")
	f.Reports[1].Precheck.NativePassword = []string{"legacy@%"}
	pipelinetest.ExpectText(t, f.CheckVersions(pipelinetest.Offer("mysql", "mysql", "8.4.2"), nil), "mysql stays", "legacy@%")
	f.Expect("mysql:8.0.33", "Ready", "")
}

func TestTrackedSidecars(t *testing.T) {
	const spec = "{podPolicy: {sidecars: [{name: logs, image: 'mirror.example.com/fluentbit:5.0.1'}]}, upgradeOptions: {sidecars: {logs: logCollector}}}"
	f := pipelinetest.Running(t, "8.4.2", spec).Spec(pipelinetest.Automatic)
	expectSidecar := func(tag, reason, step string) {
		t.Helper()
		f.Expect("mysql:8.4.2", reason, step)
		if got := f.Object.Status.Components[1].Image; got != "mirror.example.com/fluentbit:"+tag {
			t.Fatalf("the sidecar runs %s, want %s", got, tag)
		}
	}
	f.CheckVersions(pipelinetest.Offer("logCollector", "fluentbit", "5.0.6"), nil)
	expectSidecar("5.0.6", "RollingOut", "replacing db-mysql-2")
	for ordinal := range 3 {
		f.Start(ordinal, "8.4.2")
	}
	f.Reconcile()
	f.Spec(spec)
	expectSidecar("5.0.6", "Ready", "")
	pipelinetest.ExpectText(t, f.Object.Status.Components[1].Message, "5.0.1 is held")

	f.CheckVersions(pipelinetest.Offer("logCollector", "fluentbit", "5.0.7"), nil)
	f.Reconcile()
	f.Start(2, "8.4.2")
	f.PodStatus(2, pipelinetest.SidecarFails)
	expectSidecar("5.0.7", "ImagePullFailed", "waiting for db-mysql-2")
	f.Advance(podhealth.GracePeriod)
	expectSidecar("5.0.6", "ImagePullFailed", "replacing db-mysql-2")
	f.Start(2, "8.4.2")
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
		{"8.0-recommended", pipelinetest.Offer("mysql", "percona/percona-server", "8.0.46"), nil, "percona/percona-server:8.0.46"},
		{"recommended", nil, down, "mysql:8.4.2"},
		{"8.4-latest", nil, down, "mysql:8.4.2"},
		{"8.0-recommended", nil, down, ""},
		{"8.4.0", nil, down, ""},
	} {
		f := pipelinetest.Healthy(t).Spec("{upgradeOptions: {apply: " + tc.apply + "}}")
		f.Observed = (observed.Cluster{Time: pipelinetest.Epoch})
		if !f.Plan().Upgrade.AwaitsImage {
			t.Errorf("%s: it does not wait for the service", tc.apply)
		}
		f.CheckVersions(tc.offers, tc.failure)
		plan := f.Plan()
		f.Must(plan.Spec.Err())
		next := plan.Templates.Members
		if next.MysqlImage != tc.want {
			t.Errorf("%s: got %q, want %q", tc.apply, next.MysqlImage, tc.want)
		}
		if tc.want == "" {
			pipelinetest.ExpectText(t, f.NextStatus().LastOperation.Message, "no answer", "spec.mysqlOpts.image")
		}
	}
}
