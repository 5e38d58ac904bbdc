package controllers_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// service is a version service whose reply a test sets.
type service struct {
	reply    atomic.Pointer[string]
	requests atomic.Int32
}

func offering(release string) string {
	return fmt.Sprintf(`{"versions": [{"product": "ps-operator", "operator": "1.0.0", "matrix": {"mysql": {
		%[1]q: {"imagePath": "mysql:%[1]s", "status": "recommended"}}}}]}`, release)
}

// serviceWorld has an operator whose default service gives this reply.
func serviceWorld(t *testing.T, reply string) (*world, *service) {
	s := &service{}
	s.reply.Store(&reply)
	server := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
		s.requests.Add(1)
		_, _ = writer.Write([]byte(*s.reply.Load()))
	}))
	t.Cleanup(server.Close)
	w := newWorld(t)
	w.defaults.VersionService = server.URL
	w.startOperator()
	return w, s
}

func (w *world) expectUpgradeMessage(text string) {
	w.Helper()
	w.eventually("the version job to say "+text, func() bool { return strings.Contains(w.cluster().Status.Upgrade.Message, text) })
}

// makeDue lets a tick pass while no operator runs.
func (w *world) makeDue() {
	w.Helper()
	w.eventually("a next check", func() bool { return w.cluster().Status.Upgrade.NextCheckTime.After(time.Now()) })
	w.stopOperator()
	w.patchStatus(w.cluster(), "db", "{upgrade: {nextCheckTime: '2020-01-01T04:00:00Z'}}")
	w.startOperator()
}

func TestTheScheduleUpgradesACluster(t *testing.T) {
	w, s := serviceWorld(t, offering("8.4.3"))
	w.apply("spec: {upgradeOptions: {schedule: '@every 1s', soak: 0s}}")
	w.bringUp()
	w.patch(w.cluster(), "db", "metadata: {annotations: {mysql.risso.dev/check-version: now}}")
	w.eventually("the request's Event", func() bool { return len(w.events("RequestSucceeded")) == 1 })
	if upgrade := w.cluster().Status.Upgrade; s.requests.Load() > 0 || !upgrade.NextCheckTime.IsZero() {
		t.Fatalf("while disabled there were %d requests, and the status is %+v", s.requests.Load(), upgrade)
	}

	w.edit("{upgradeOptions: {apply: Recommended}}")
	w.expectReplaced(2, func() { w.answerCheck("8.4.3", nil) })
	if cluster := w.cluster(); cluster.Spec.MysqlOpts.Image != "mysql:8.4.3" || cluster.Status.Version != "8.4.2" || len(w.events("UpgradeStarted")) != 1 {
		t.Errorf("the spec has %s, and the status %s", cluster.Spec.MysqlOpts.Image, cluster.Status.Version)
	}
	w.finishRollout()
	w.expectUpgradeMessage("mysql stays")

	w.edit("{upgradeOptions: {schedule: ''}}")
	w.eventually("the schedule to end", func() bool { return w.cluster().Status.Upgrade.NextCheckTime.Time.IsZero() })
	w.expectNoWrites("with no schedule", func() { time.Sleep(2 * time.Second) })
}

func TestAMissedTickRunsOnceWhenTheClusterIsReady(t *testing.T) {
	w, s := serviceWorld(t, offering("8.4.2"))
	w.apply("spec: {mysqlOpts: {image: 'mysql:8.4.2'}, upgradeOptions: {apply: latest, schedule: '0 4 29 2 *', timeZone: Asia/Tokyo}}")
	w.bringUp()
	w.report(2, func(r *protocol.Report) { r.Ready = false })
	w.expectCondition(v1alpha1.ConditionReady, "MemberNotReady")
	w.makeDue()
	w.expectUpgradeMessage("runs once the cluster is ready")

	w.start(2)
	w.expectUpgradeMessage("mysql stays")
	w.expectNoWrites("after the check", w.startOperator)
	if next := w.cluster().Status.Upgrade.NextCheckTime.UTC(); s.requests.Load() != 1 || next.Format("01-02 15") != "02-28 19" {
		t.Errorf("there were %d requests, and the next is at %v", s.requests.Load(), next)
	}
}

func TestABadReplyHarmsNothing(t *testing.T) {
	w, s := serviceWorld(t, "")
	w.apply("spec: {mysqlOpts: {image: 'mysql:8.4.2'}, upgradeOptions: {apply: recommended, schedule: ''}}")
	w.bringUp()
	for i, tc := range []struct {
		reply string
		want  v1alpha1.RequestState
	}{
		{"{}", v1alpha1.RequestFailed}, {"<html>", v1alpha1.RequestFailed},
		{offering("8.4.0"), v1alpha1.RequestSucceeded}, {offering("9.6.0"), v1alpha1.RequestSucceeded},
	} {
		s.reply.Store(&tc.reply)
		w.patch(w.cluster(), "db", fmt.Sprintf("metadata: {annotations: {mysql.risso.dev/check-version: '%d'}}", i))
		w.eventually("an answer to "+tc.reply, func() bool {
			status := w.cluster().Status
			return len(status.Requests) == 1 && status.Requests[0].Value == fmt.Sprint(i) && status.Requests[0].State == tc.want &&
				status.Requests[0].Message == status.Upgrade.Message
		})
	}
	w.expectReady()
	if w.cluster().Generation != 1 {
		t.Errorf("the spec has become %+v", w.cluster().Spec)
	}
}

func TestUpgradesTakeTurns(t *testing.T) {
	w, _ := serviceWorld(t, offering("8.4.3"))
	other := &v1alpha1.MysqlCluster{}
	w.create(other, "other")
	w.patchStatus(other, "other", "{version: 8.4.2, upgrade: {targets: [{component: mysql, image: 'mysql:8.4.3', active: true}]}}")
	w.apply("spec: {mysqlOpts: {image: 'mysql:8.4.2'}, upgradeOptions: {apply: recommended}}")
	w.bringUp()
	w.makeDue()
	w.expectUpgradeMessage("fewer than 1 other")

	w.delete(other, "other")
	w.expectUpgradeMessage("mysql moves to mysql:8.4.3")
}

func TestARejectedOfferLeavesTheSpecAsItWas(t *testing.T) {
	w, s := serviceWorld(t, offering("8.4.0"))
	w.apply("spec: {upgradeOptions: {apply: recommended}}")
	w.bringUp()
	if image := w.pod(0).Spec.Containers[0].Image; image != "mysql:8.4.0" {
		t.Fatalf("a new cluster runs %s", image)
	}

	w.edit("{mysqlOpts: {image: null}}")
	s.reply.Store(new(offering("8.4.3")))
	w.makeDue()
	w.answerCheck("", &protocol.Problem{Reason: protocol.ReasonUnsupportedImage, Message: "no mysqld"})
	w.expectUpgradeMessage("no mysqld")
	w.eventually("the spec to be restored", func() bool { return w.cluster().Spec.MysqlOpts.Image == "" })
	w.expectReady()
	w.expectDeleted()
	if rejected := w.cluster().Status.Upgrade.Rejected; len(rejected) != 1 || rejected[0].Time == (metav1.Time{}) || len(w.events("ImageRejected")) != 1 {
		t.Errorf("the rejected images are %+v", rejected)
	}
}

func TestAPatchThatIsRefusedWaitsForTheNextTick(t *testing.T) {
	w, s := serviceWorld(t, offering("8.4.3"))
	w.apply("spec: {mysqlOpts: {image: 'mysql:8.4.2'}, upgradeOptions: {apply: recommended, schedule: '0 4 29 2 *'}}")
	w.bringUp()
	w.tap.forbidden.Store(new("json-patch"))
	w.makeDue()
	w.expectUpgradeMessage("against the policy")
	w.expectNoWrites("after the refusal", w.startOperator)
	if upgrade := w.cluster().Status.Upgrade; s.requests.Load() != 1 || len(upgrade.Targets) > 0 {
		t.Errorf("there were %d requests, and the status is %+v", s.requests.Load(), upgrade)
	}
}
