//go:build sandbox

package chaos

import (
	"fmt"
	"syscall"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

// injector returns no subject if it can hit nothing now.
type injector func(*episode) (hit, error)

type hit struct {
	subject string
	members []string
	// undo is nil for a fault that is over at once.
	undo func() error
}

type fault struct {
	name     string
	needsAPI bool
	// callsFor is the most drastic remediation that the members which it hits may need. One that is only slow needs none.
	callsFor remediationKind
	inject   injector
}

var allFaults = []fault{
	{"mysqld killed", false, nothing, signal(syscall.SIGKILL, "mysqld")},
	{"agent killed", false, nothing, signal(syscall.SIGKILL, "mysql-operator")},
	{"container killed", false, nothing, killContainer},
	{"mysqld frozen", false, kill, signal(syscall.SIGSTOP, "mysqld")},
	{agentFrozen, false, kill, signal(syscall.SIGSTOP, "mysql-operator")},
	{"CPU throttled", false, nothing, throttleCPU},
	{"disk slowed", false, nothing, slowDisk},
	{"power lost", false, nothing, losePower},
	{"node lost", false, nothing, onNode("kill", "start")},
	{"node cut off", false, kill, onNode("cut", "heal")},
	{"node hears nothing", false, kill, onNode("deafen", "heal")},
	{"node is not heard", false, kill, onNode("mute", "heal")},
	{"node cannot call another", false, kill, onNode("block", "heal")},
	{"API server stopped", false, nothing, stopAPIServer},
	{"operator stopped", true, nothing, stopOperator},
	{"pod deleted", true, nothing, deletePod},
	{"gateway killed", true, nothing, onGateway(killGateway)},
	{"gateway's pod deleted", true, nothing, onGateway(deleteGateway)},
	{"volume wiped", true, clone, wipeVolume},
	{"scaled", true, clone, scale},
	{"rollout", true, nothing, request("restart")},
	{"switchover", true, nothing, request("switchover")},
	{"backup", true, nothing, backUp},
	{"standby's leader killed", true, nothing, killStandbyLeader},
	{"read replica killed", true, nothing, killReadReplica},
}

func stopAPIServer(e *episode) (hit, error) {
	if e.busy(apiServer) {
		return hit{}, nil
	}
	harness.Must(e.t, e.cluster.Do("apiserver", "stop"))
	return hit{subject: apiServer, undo: func() error { return e.cluster.Do("apiserver", "start") }}, nil
}

func (e *episode) patch(object client.Object, namespace, name, patch string) error {
	if e.busy(apiServer) {
		return errors.New("the API server is down")
	}
	object.SetNamespace(namespace)
	object.SetName(name)
	return e.cluster.API.Patch(e.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)))
}

func (e *episode) patchCluster(patch string) error {
	return e.patch(&v1alpha1.MysqlCluster{}, e.cluster.Name, string(e.cluster.Names), patch)
}

func stopOperator(e *episode) (hit, error) {
	scaleTo := func(replicas int) error {
		return e.patch(&appsv1.Deployment{}, harness.OperatorNamespace, harness.OperatorName, fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
	}
	if e.busy("operator") {
		return hit{}, nil
	}
	return hit{subject: "operator", undo: func() error { return scaleTo(1) }}, scaleTo(0)
}

func deletePod(e *episode) (hit, error) {
	pod := e.victim()
	return hit{subject: pod.Name, members: []string{pod.Name}}, e.cluster.API.Delete(e.t.Context(), &pod)
}

// wipeVolume stays within what is promised: one copy is lost at a time, and only where a write has two.
func wipeVolume(e *episode) (hit, error) {
	pod := e.victim()
	if e.wiped || e.lostPower || e.fewest < 3 {
		return hit{}, nil
	}
	pvc := &corev1.PersistentVolumeClaim{}
	pvc.Namespace, pvc.Name, e.wiped = pod.Namespace, "data-"+pod.Name, true
	if err := e.cluster.API.Delete(e.t.Context(), pvc); err != nil {
		return hit{}, err
	}
	harness.Must(e.t, client.IgnoreNotFound(e.cluster.API.Delete(e.t.Context(), &pod, client.GracePeriodSeconds(1))))
	// Before it can hand over.
	for _, process := range harness.ProcessesOf(&pod) {
		if process.Name == "mysql-operator" {
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
	}
	return hit{subject: pod.Name, members: []string{pod.Name}}, nil
}

func scale(e *episode) (hit, error) {
	replicas := []int{2, 3, 3, 3, 3, 4, 5}[e.random.IntN(7)]
	var current v1alpha1.MysqlCluster
	if err := e.cluster.Get(string(e.cluster.Names), &current); err != nil || int(*current.Spec.Replicas) == replicas || e.wiped && replicas < 3 {
		return hit{}, err
	}
	e.fewest = min(e.fewest, replicas)
	var added []string
	for ordinal := int(*current.Spec.Replicas); ordinal < replicas; ordinal++ {
		added = append(added, e.cluster.Names.Pod(ordinal))
	}
	return hit{subject: fmt.Sprint(replicas, " members"), members: added}, e.patchCluster(fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
}

func request(kind string) injector {
	return func(e *episode) (hit, error) {
		return hit{subject: "the cluster"}, e.patchCluster(fmt.Sprintf(`{"metadata": {"annotations": {"mysql.risso.dev/%s": "any@%d"}}}`, kind, e.random.Uint32()))
	}
}

func backUp(e *episode) (hit, error) {
	backup := &v1alpha1.MysqlBackup{Spec: v1alpha1.MysqlBackupSpec{ClusterName: string(e.cluster.Names)}}
	backup.Namespace, backup.GenerateName = e.cluster.Name, "chaos-"
	err := e.cluster.API.Create(e.t.Context(), backup)
	return hit{subject: backup.Name}, err
}
