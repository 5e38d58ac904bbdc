package upgrade_test

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestWhatACheckAdmits(t *testing.T) {
	const downgrade = "{upgradeOptions: {allowDowngrade: true}}"
	for _, tc := range []struct {
		from, spec, found string
		problem           *protocol.Problem
		reason, text      string
	}{
		{"8.4.0", "{}", "8.4.2", nil, "RollingOut", "replacing"},
		{"8.0.33", "{}", "8.4.10-10", nil, "RollingOut", "replacing"},
		{"8.4.2", "{}", "9.6.0", nil, "RollingOut", "replacing"},
		{"8.0.33", "{}", "9.6.0", nil, "IllegalUpgrade", "must be upgraded to 8.4 first"},
		{"8.4.2", "{}", "8.4.0", nil, "Ready", ""},
		{"8.4.2", "{}", "8.0.33", &protocol.Problem{Reason: protocol.ReasonInvalidConfig}, "Ready", ""},
		{"8.4.2", downgrade, "8.4.0", nil, "RollingOut", "replacing"},
		{"8.4.2", downgrade, "8.0.40", nil, "IllegalUpgrade", "cannot go back"},
		{"8.0.33", downgrade, "8.0.32", nil, "IllegalUpgrade", "cannot go back"},
		{"8.4.0", "{}", "", &protocol.Problem{Reason: protocol.ReasonUnsupportedImage, Message: "MariaDB"}, "UnsupportedImage", "MariaDB"},
		{"8.4.0", "{}", "8.4.2", &protocol.Problem{Reason: protocol.ReasonInvalidConfig, Message: "unknown variable"}, "InvalidConfig", "unknown variable"},
	} {
		t.Run(tc.from+" to "+tc.found+" "+tc.reason, func(t *testing.T) {
			f := pipelinetest.RunningVersion(t, tc.from).Spec("{mysqlOpts: {image: other}}").Spec(tc.spec)
			f.Expect("mysql:"+tc.from, "RollingOut", "waiting for the Job")
			f.AnswerCheck(tc.found, tc.problem)
			switch tc.reason {
			case "RollingOut":
				f.Expect("other", tc.reason, "replacing db-mysql-2")
			case "Ready":
				f.Expect("mysql:"+tc.from, tc.reason, "")
				// The status remembers what the Job has found.
				f.Observed.Check = observed.Job{}
				f.Expect("mysql:"+tc.from, tc.reason, "")
				pipelinetest.ExpectText(t, f.Object.Status.Components[0].Message, "other is held", "allowDowngrade")
			default:
				f.Expect("mysql:"+tc.from, tc.reason, "waiting for an image")
			}
			pipelinetest.ExpectText(t, f.Message(), tc.text)
		})
	}
}

func TestATagShowsADowngradeOnlyWhereTagsAreVersions(t *testing.T) {
	pipelinetest.RunningVersion(t, "8.4.10").Spec("{mysqlOpts: {image: 'mysql:8.4.8'}}").Expect("mysql:8.4.10", "Ready", "")
	pipelinetest.RunningVersion(t, "8.4.10").Spec("{mysqlOpts: {image: 'mysql:8.4'}}").Expect("mysql:8.4.10", "RollingOut", "waiting for the Job")
	pipelinetest.Running(t, "8.4.2", "{mysqlOpts: {image: 'ours:2.0.0'}}").Spec("{mysqlOpts: {image: 'ours:1.0.0'}}").Expect("ours:2.0.0", "RollingOut", "waiting for the Job")
}

func TestAMirrorWithAnOlderReleaseUnderTheSameName(t *testing.T) {
	f := pipelinetest.Running(t, "8.4.2", "{mysqlOpts: {image: 'mysql:8.4'}}").Spec("{imageRegistry: mirror.example.com}")
	f.AnswerCheck("8.4.0", nil)
	f.Expect("mysql:8.4", "IllegalUpgrade", "waiting for an image")
	f.AnswerCheck("8.4.2", nil)
	f.Expect("mysql:8.4", "RollingOut", "replacing db-mysql-2")
}

func TestTheNextSeriesWaitsForTheAccounts(t *testing.T) {
	f := pipelinetest.RunningVersion(t, "8.0.33").Spec("{mysqlOpts: {image: 'mysql:8.4.2'}}")
	f.AnswerCheck("8.4.2", nil)
	f.Reports[1].Precheck.NativePassword = []string{"legacy@%"}
	f.Expect("mysql:8.0.33", "IllegalUpgrade", "waiting for an image")
	pipelinetest.ExpectText(t, f.Message(), "legacy@%", "mysql_native_password")

	for ordinal := range 3 {
		f.Reports[ordinal].Precheck = nil
	}
	f.Expect("mysql:8.0.33", "RollingOut", "waiting for a member to list its accounts")

	for ordinal := range 3 {
		f.NotStarted(ordinal, pipelinetest.PullFails)
	}
	f.Expect("mysql:8.4.2", "ImagePullFailed", "replacing db-mysql-2")
	f.Observed.Pods[2] = nil
	f.Expect("mysql:8.4.2", "ImagePullFailed", "waiting for db-mysql-0")
	f.Start(2, "8.4.2")
	f.Expect("mysql:8.4.2", "ImagePullFailed", "replacing db-mysql-1")
}

func TestAStoppedClusterKeepsItsImage(t *testing.T) {
	f := pipelinetest.RunningVersion(t, "8.4.0").Spec("{replicas: 0, mysqlOpts: {image: 'mysql:8.4.2'}}")
	f.Observed.Pods = [protocol.MaxMembers]*corev1.Pod{}
	f.Expect("mysql:8.4.0", "Stopped", "")
	pipelinetest.ExpectText(t, f.Object.Status.Components[0].Message, "once the cluster runs again")
}

func TestACheckWithNoAnswerIsMadeAgain(t *testing.T) {
	f := pipelinetest.RunningVersion(t, "8.4.0").Spec("{mysqlOpts: {image: other}}")
	f.RunCheck("{containerStatuses: [{name: mysql, state: {terminated: {reason: OOMKilled, exitCode: 137}}}]}")
	f.Observed.Check.Job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: "True", LastTransitionTime: metav1.NewTime(pipelinetest.Epoch)}}
	f.Expect("mysql:8.4.0", "CheckFailed", "waiting for an image")
	if c := f.Plan(); c.Upgrade.Gate.CheckJob().Delete || !c.Deadline().Equal(pipelinetest.Epoch.Add(podhealth.GracePeriod)) {
		t.Errorf("it is tried again at once, or at %v", c.Deadline())
	}
	f.Advance(podhealth.GracePeriod)
	if !f.Plan().Upgrade.Gate.CheckJob().Delete {
		t.Error("it is not tried again")
	}
}

func TestACheckWhoseNodeRestartedIsMadeAgain(t *testing.T) {
	f := pipelinetest.RunningVersion(t, "8.4.0").Spec("{mysqlOpts: {image: other}}")
	f.RunCheck(f.Stranded())
	f.Expect("mysql:8.4.0", "CheckFailed", "waiting for an image")
	f.Advance(podhealth.GracePeriod)
	if !f.Plan().Upgrade.Gate.CheckJob().Delete {
		t.Error("it is not tried again")
	}
}
