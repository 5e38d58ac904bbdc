package controllers_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestBadInputStallsAndHarmsNothing(t *testing.T) {
	w := readyWorld(t, "{}")
	myCnf, generation := w.config(protocol.MyCnfKey), get(w, &appsv1.StatefulSet{}, "db-mysql").Generation
	for _, tc := range []struct{ edit, revert, reason, text string }{
		{"{mysqlOpts: {image: 'mysql:9', mysqlConf: {Sync-Binlog: 0}}}", "{mysqlOpts: {image: null, mysqlConf: null}}", "InvalidSpec", "Sync-Binlog"},
		{"{mysqlOpts: {mysqlConf: {innodb_page_size: 8k}}}", "{mysqlOpts: {mysqlConf: null}}", "InvalidSpec", "innodb_page_size"},
		{"{mysqlOpts: {resources: {limits: {memory: '1e1.5'}}}}", "{mysqlOpts: {resources: null}}", "InvalidSpec", "spec.mysqlOpts.resources.limits.memory"},
		{"{mysqlOpts: {passwordSecretRef: {name: none, key: k}}}", "{mysqlOpts: {passwordSecretRef: null}}", "InvalidSecret", "spec.mysqlOpts.passwordSecretRef"},
		{"{upgradeOptions: {schedule: '0 4 30 2 *'}}", "{upgradeOptions: null}", "InvalidSpec", "spec.upgradeOptions.schedule"},
		{"{upgradeOptions: {timeZone: Mars/Olympus}}", "{upgradeOptions: null}", "InvalidSpec", "spec.upgradeOptions.timeZone"},
		{"{tls: {secretName: none}}", "{tls: null}", "InvalidSecret", "spec.tls.secretName"},
		{"{services: {leader: {labels: {'a b': c}}}}", "{services: null}", "ObjectRefused", "spec.services.leader"},
		{"{podPolicy: {labels: {'a b': c}}}", "{podPolicy: null}", "ObjectRefused", "spec.podPolicy"},
	} {
		w.edit(tc.edit)
		w.expectStall(tc.reason, tc.text)
		w.expectState(v1alpha1.StateDegraded, kstatus.FailedStatus)
		w.expectCondition(v1alpha1.ConditionAvailable, "LeaderServing")
		if w.config(protocol.MyCnfKey) != myCnf || get(w, &appsv1.StatefulSet{}, "db-mysql").Generation != generation {
			t.Fatalf("%s changed my.cnf or the StatefulSet", tc.edit)
		}
		w.edit(tc.revert)
		w.expectReady()
	}
	if deletions := w.tap.take("DELETE"); len(deletions) > 0 {
		t.Errorf("the operator deleted: %v", deletions)
	}
}

func TestAFailedCallIsRecordedAndTriedAgain(t *testing.T) {
	w := newWorld(t)
	w.tap.fail("/rolebindings")
	w.apply("")
	w.expectCondition(v1alpha1.ConditionReady, "SyncFailed", "RoleBinding db-mysql")
	if operation := w.cluster().Status.LastOperation; operation.State != v1alpha1.OperationFailed {
		t.Errorf("lastOperation is %+v", operation)
	}
	if !w.exists(&corev1.Service{}, "db-leader") || w.exists(&appsv1.StatefulSet{}, "db-mysql") {
		t.Error("only what needs the RoleBinding must wait for it")
	}
	w.tap.fail("")
	w.bringUp()
}

func TestAStopOfTheOperatorIsNoFailureOfTheCluster(t *testing.T) {
	w := readyWorld(t, "{}")
	w.tap.take("")
	w.tap.hanging.Store(new("/services/db-leader"))
	w.patch(&v1alpha1.MysqlCluster{}, "db", "spec: {services: {leader: {labels: {team: a}}}}")
	w.eventually("the write to be under way", func() bool { return len(w.tap.take("/services/db-leader")) > 0 })
	w.stopOperator()
	if status := w.cluster().Status; status.State != v1alpha1.StateReady || status.LastOperation.State == v1alpha1.OperationFailed {
		t.Errorf("the cluster is left %s, after %+v", status.State, status.LastOperation)
	}
}

func TestAQuotaThatDemandsLimits(t *testing.T) {
	w := newWorld(t)
	quota := &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourceLimitsMemory: resource.MustParse("3Gi")}}}
	w.create(quota, "memory")
	w.eventually("the quota to count", func() bool { return len(get(w, quota, "memory").Status.Used) > 0 })
	w.apply("spec: {podPolicy: {podSecurityContext: {}}}")
	w.expectStall("PodRefused", "must specify limits.memory", "spec.mysqlOpts.resources")
	w.edit("{mysqlOpts: {resources: {limits: {memory: 1Gi}}}}")
	w.bringUp()
}

func TestAPodThatPodSecurityRefuses(t *testing.T) {
	w := readyWorld(t, "{}")
	w.edit("{podPolicy: {podSecurityContext: {runAsUser: 0}}}")
	w.expectStall("PodRefused", podName(2), "violates PodSecurity", "spec.podPolicy")
	w.edit("{podPolicy: null}")
	w.start(2)
	w.expectReady()
}

func TestVolumesGrow(t *testing.T) {
	w := newWorld(t)
	class := &storagev1.StorageClass{Provisioner: "example.com/none"}
	w.create(class, w.namespace)
	w.apply("spec: {replicas: 2, persistence: {size: 1Gi, storageClassName: " + class.Name + "}}")
	for name, capacity := range map[string]string{"data-db-mysql-0": "1Gi", "data-db-mysql-1": "100Gi"} {
		w.patchStatus(get(w, &corev1.PersistentVolumeClaim{}, name), name, "{phase: Bound, capacity: {storage: "+capacity+"}}")
	}
	w.bringUp()
	requested := func(name string) string {
		return get(w, &corev1.PersistentVolumeClaim{}, name).Spec.Resources.Requests.Storage().String()
	}

	w.edit("{persistence: {size: 2Gi}}")
	w.expectStall("ResizeFailed", "data-db-mysql-0", "spec.persistence.size")
	w.edit("{persistence: {size: 1Gi}}")
	w.expectReady()

	w.edit("{persistence: {size: 3Gi}, failover: {stallTimeout: 20s}}")
	w.expectStall("ResizeFailed")
	if w.settings().StallTimeout != 20*time.Second {
		t.Error("the failed resize held up the settings")
	}
	w.patch(class, class.Name, "allowVolumeExpansion: true")
	w.eventually("the claim to grow", func() bool { return requested("data-db-mysql-0") == "3Gi" })
	w.expectReady()
	if size := requested("data-db-mysql-1"); size != "1Gi" {
		t.Errorf("a volume that was large enough was resized to %s", size)
	}
}
