package mysqlcluster

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	oldImage, newImage = "mysql:8.0.33", "mysql:8.4.2"
	soaking            = "waiting for db-mysql-2 to run mysql:8.4.2 well"
)

// withCanary has db-mysql-2 on the next series.
func withCanary(t *testing.T) *fixture {
	f := on(t, "8.0.33").spec("{mysqlOpts: {image: 'mysql:8.4.2'}}")
	f.answerCheck("8.4.2", nil)
	f.expect(newImage, "RollingOut", "replacing db-mysql-2")
	f.observed.Check = ObservedJob{}
	f.start(2, "8.4.2")
	f.expect(newImage, "RollingOut", soaking)
	return f
}

func failing() protocol.Report {
	problem := &protocol.Problem{Reason: protocol.ReasonServerFailing, Message: "bad table"}
	return protocol.Report{Role: protocol.Unknown, Problem: problem, Features: protocol.KnownFeatures()}
}

func (f *fixture) rebuilds() (pod string) {
	for _, request := range f.cluster().withCanaryRebuild(nil) {
		pod += request.Pod
	}
	return pod
}

func TestTheCanarySoaks(t *testing.T) {
	f := withCanary(t)
	f.pass(4 * time.Minute)
	f.reports[2].Crashes, f.reports[2].Started = 1, f.observed.Time
	f.pass(4 * time.Minute)
	f.expect(newImage, "RollingOut", soaking)
	if got := f.cluster().Deadline(); !got.Equal(now.Add(9 * time.Minute)) {
		t.Errorf("the soak ends at %v", got)
	}
	f.pass(time.Minute)
	f.expect(newImage, "RollingOut", "replacing db-mysql-0")

	// From here on there is no way back, and no second soak.
	f.spec("{mysqlOpts: {image: 'mysql:8.0.33'}}").start(0, "8.4.2")
	f.expect(newImage, "RollingOut", "waiting for db-mysql-1 to hand over")
}

func TestAFailedCanaryGoesBack(t *testing.T) {
	for name, fail := range map[string]func(*fixture){
		"bad table":        func(f *fixture) { f.reports[2] = failing() },
		"crashed or hung":  func(f *fixture) { f.reports[2].Crashes = 2 },
		"cannot replicate": func(f *fixture) { f.reports[2].ReplicationFailure = "error 1064" },
		"error 1594": func(f *fixture) {
			f.reports[2].Problem = &protocol.Problem{Reason: protocol.ReasonReplicationFailing, Message: "error 1594"}
		},
		"keeps ending": func(f *fixture) { f.podStatus(2, outOfMemory) },
	} {
		t.Run(name, func(t *testing.T) {
			f := withCanary(t)
			fail(f)
			f.pass(time.Hour)
			f.expect(oldImage, "ImageRejected", "replacing db-mysql-2")
			expectText(t, f.object.Status.Upgrade.Rejected[0].Reason, name)

			f.start(2, "8.0.33")
			if f.reports[2] = failing(); f.rebuilds() != "db-mysql-2" {
				t.Error("data that the old image cannot open is not cloned")
			}
			f.start(2, "8.0.33")
			f.expect(oldImage, "ImageRejected", "")
			if f.reports[2] = failing(); f.rebuilds() != "" {
				t.Error("a later failure is taken for the trial's")
			}

			f.start(2, "8.0.33")
			f.object.Annotations = map[string]string{"mysql.risso.dev/check-version": "again"}
			f.expect(oldImage, "RollingOut", "waiting for the Job")
			if status := f.object.Status; len(status.Upgrade.Rejected) > 0 || status.Requests[0].State != v1alpha1.RequestSucceeded {
				t.Errorf("the status is %+v", status)
			}
		})
	}
}

func TestARevertEndsATrial(t *testing.T) {
	f := withCanary(t).spec("{mysqlOpts: {image: 'mysql:8.0.33'}}")
	f.expect(oldImage, "RollingOut", "replacing db-mysql-2")
	f.start(2, "8.0.33")
	f.reports[2] = failing()
	f.expect(oldImage, "MemberNotReady", "")

	f.spec("{failover: {autoRebuild: false}}").expect(oldImage, "ServerFailing", "")
	if f.rebuilds() != "" {
		t.Error("it is cloned although autoRebuild is off")
	}
}

func TestALeaderOnTheNewImageEndsATrial(t *testing.T) {
	f := withCanary(t)
	f.record.Leader, f.reports[2].Role, f.reports[1].Role = "db-mysql-2", protocol.Leader, protocol.Follower
	f.reports[2].Crashes = 2
	f.spec("{upgradeOptions: {soak: 1h}}").expect(newImage, "RollingOut", "replacing db-mysql-1")
}

func TestAMemberThatNeedsAnUpgradedDonorHoldsNothingUp(t *testing.T) {
	f := on(t, "8.0.33").spec("{mysqlOpts: {image: 'mysql:8.4.2'}}")
	f.answerCheck("8.4.2", nil)
	f.reconcile()
	join := func(ordinal int) {
		f.start(ordinal, "8.4.2")
		f.reports[ordinal].Role, f.reports[ordinal].Ready = protocol.Joining, false
	}
	f.spec("{replicas: 4}")
	join(3)
	f.expect(newImage, "RollingOut", "replacing db-mysql-2")

	join(0)
	if step := f.cluster().NextStep(); step.Replace != nil {
		t.Errorf("with no follower to spare: %s", step.Message)
	}
	f.expect(oldImage, "ImageRejected", "replacing db-mysql-0")
}

func TestStoppingTheClusterSuspendsATrial(t *testing.T) {
	f := withCanary(t).spec("{replicas: 0}")
	f.observed.Pods = [protocol.MaxMembers]*corev1.Pod{}
	f.expect(oldImage, "Stopped", "")

	f.spec("{replicas: 3, mysqlOpts: {image: 'mysql:8.0.33'}}")
	for ordinal := range 3 {
		f.start(ordinal, "8.0.33")
	}
	f.reports[2] = failing()
	if f.reconcile(); f.rebuilds() != "db-mysql-2" {
		t.Error("the former canary is not cloned")
	}
}

func TestATrialDoesNotPassOnceTheSpecHasLeftIt(t *testing.T) {
	f := withCanary(t).spec("{mysqlOpts: {image: mistyped}}")
	f.runCheck(pullFails)
	f.pass(time.Hour)
	f.expect(newImage, "ImagePullFailed", "waiting for an image")
	f.spec("{mysqlOpts: {image: 'mysql:8.0.33'}}").expect(oldImage, "RollingOut", "replacing db-mysql-2")
}

func TestALoneMemberGoesBackOnlyUntilItsDataIsUpgraded(t *testing.T) {
	alone := func() *fixture {
		f := on(t, "8.0.33").spec("{replicas: 1, mysqlOpts: {image: 'mysql:8.4.2'}}")
		f.record = protocol.Record{Term: 5, Leader: "db-mysql-0", Voters: f.record.Voters[:1]}
		f.observed.Pods[1], f.observed.Pods[2] = nil, nil
		f.start(0, "8.0.33")
		f.answerCheck("8.4.2", nil)
		f.expect(newImage, "RollingOut", "replacing db-mysql-0")
		f.start(0, "8.4.2")
		return f
	}
	f := alone()
	f.reports[0] = failing()
	f.expect(oldImage, "ImageRejected", "replacing db-mysql-0")

	f = alone()
	f.reports[0] = protocol.Report{Role: protocol.Unknown, Message: "mysqld is starting"}
	f.spec("{mysqlOpts: {image: 'mysql:8.0.33'}}").expect(oldImage, "NoLeader", "waiting for db-mysql-0")
	f.reports[0] = protocol.Report{Role: protocol.Leader, Ready: true, Term: 5, Version: "8.4.2", Config: f.hash(), Precheck: &protocol.UpgradePrecheck{}}
	f.answerCheck("8.4.2", nil)
	f.expect(newImage, "Ready", "")
}
