package mysqlcluster

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

func on(t *testing.T, version string) *fixture {
	return running(t, version, "{mysqlOpts: {image: 'mysql:"+version+"'}}")
}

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
			f := on(t, tc.from).spec("{mysqlOpts: {image: other}}").spec(tc.spec)
			f.expect("mysql:"+tc.from, "RollingOut", "waiting for the Job")
			f.answerCheck(tc.found, tc.problem)
			switch tc.reason {
			case "RollingOut":
				f.expect("other", tc.reason, "replacing db-mysql-2")
			case "Ready":
				f.expect("mysql:"+tc.from, tc.reason, "")
				// The status remembers what the Job has found.
				f.observed.Check = ObservedJob{}
				f.expect("mysql:"+tc.from, tc.reason, "")
				expectText(t, f.object.Status.Components[0].Message, "other is held", "allowDowngrade")
			default:
				f.expect("mysql:"+tc.from, tc.reason, "waiting for an image")
			}
			expectText(t, f.message(), tc.text)
		})
	}
}

func TestATagShowsADowngradeOnlyWhereTagsAreVersions(t *testing.T) {
	on(t, "8.4.10").spec("{mysqlOpts: {image: 'mysql:8.4.8'}}").expect("mysql:8.4.10", "Ready", "")
	on(t, "8.4.10").spec("{mysqlOpts: {image: 'mysql:8.4'}}").expect("mysql:8.4.10", "RollingOut", "waiting for the Job")
	running(t, "8.4.2", "{mysqlOpts: {image: 'ours:2.0.0'}}").spec("{mysqlOpts: {image: 'ours:1.0.0'}}").expect("ours:2.0.0", "RollingOut", "waiting for the Job")
}

func TestAMirrorWithAnOlderReleaseUnderTheSameName(t *testing.T) {
	f := running(t, "8.4.2", "{mysqlOpts: {image: 'mysql:8.4'}}").spec("{imageRegistry: mirror.example.com}")
	f.answerCheck("8.4.0", nil)
	f.expect("mysql:8.4", "IllegalUpgrade", "waiting for an image")
	f.answerCheck("8.4.2", nil)
	f.expect("mysql:8.4", "RollingOut", "replacing db-mysql-2")
}

func TestTheNextSeriesWaitsForTheAccounts(t *testing.T) {
	f := on(t, "8.0.33").spec("{mysqlOpts: {image: 'mysql:8.4.2'}}")
	f.answerCheck("8.4.2", nil)
	f.reports[1].Precheck.NativePassword = []string{"legacy@%"}
	f.expect("mysql:8.0.33", "IllegalUpgrade", "waiting for an image")
	expectText(t, f.message(), "legacy@%", "mysql_native_password")

	for ordinal := range 3 {
		f.reports[ordinal].Precheck = nil
	}
	f.expect("mysql:8.0.33", "RollingOut", "waiting for a member to list its accounts")

	for ordinal := range 3 {
		f.notStarted(ordinal, pullFails)
	}
	f.expect("mysql:8.4.2", "ImagePullFailed", "replacing db-mysql-2")
	f.observed.Pods[2] = nil
	f.expect("mysql:8.4.2", "ImagePullFailed", "waiting for db-mysql-0")
	f.start(2, "8.4.2")
	f.expect("mysql:8.4.2", "ImagePullFailed", "replacing db-mysql-1")
}

func TestAStoppedClusterKeepsItsImage(t *testing.T) {
	f := on(t, "8.4.0").spec("{replicas: 0, mysqlOpts: {image: 'mysql:8.4.2'}}")
	f.observed.Pods = [protocol.MaxMembers]*corev1.Pod{}
	f.expect("mysql:8.4.0", "Stopped", "")
	expectText(t, f.object.Status.Components[0].Message, "once the cluster runs again")
}

func TestACheckWithNoAnswerIsMadeAgain(t *testing.T) {
	f := on(t, "8.4.0").spec("{mysqlOpts: {image: other}}")
	f.runCheck("{containerStatuses: [{name: mysql, state: {terminated: {reason: OOMKilled, exitCode: 137}}}]}")
	f.observed.Check.Job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: "True", LastTransitionTime: metav1.NewTime(now)}}
	f.expect("mysql:8.4.0", "CheckFailed", "waiting for an image")
	if c := f.cluster(); c.CheckJob().Delete || !c.Deadline().Equal(now.Add(patience)) {
		t.Errorf("it is tried again at once, or at %v", c.Deadline())
	}
	if f.pass(patience); !f.cluster().CheckJob().Delete {
		t.Error("it is not tried again")
	}
}

func TestACheckWhoseNodeRestartedIsMadeAgain(t *testing.T) {
	f := on(t, "8.4.0").spec("{mysqlOpts: {image: other}}")
	f.runCheck(f.stranded())
	f.expect("mysql:8.4.0", "CheckFailed", "waiting for an image")
	if f.pass(patience); !f.cluster().CheckJob().Delete {
		t.Error("it is not tried again")
	}
}

func TestTheCheckFitsBesideTheMembers(t *testing.T) {
	f := healthy(t).spec(`{mysqlOpts: {resources: {limits: {memory: 40Ti}}}, podPolicy: {sidecars: [{name: logs, image: logs}],
		volumes: [{name: held, persistentVolumeClaim: {claimName: c}}, {name: plugins, configMap: {name: p}}],
		volumeMounts: [{name: held, mountPath: /held}, {name: plugins, mountPath: /plugins}]}}`)
	pod := f.cluster().CheckJob().Create.Spec.Template
	var mounts string
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		mounts += mount.Name + " "
	}
	if len(pod.Spec.Containers) != 1 || pod.Spec.Containers[0].Resources.Limits.Memory().String() != "256Mi" ||
		mounts != "risso-agent risso-run risso-tmp plugins risso-input " || pod.Labels[componentLabel] == "database" {
		t.Errorf("the pod is %+v", pod)
	}
}
