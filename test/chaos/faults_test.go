//go:build sandbox

package chaos

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

// injector returns what it has hit, or nothing if it cannot now. Undo is nil for a fault that is over at once.
type injector func(*episode) (subject string, undo func() error, err error)

type fault struct {
	name     string
	needsAPI bool
	inject   injector
}

var allFaults = []fault{
	{"mysqld killed", false, signal(syscall.SIGKILL, "mysqld")},
	{"container killed", false, signal(syscall.SIGKILL, "mysql-operator")},
	{"mysqld frozen", false, signal(syscall.SIGSTOP, "mysqld")},
	{"agent frozen", false, signal(syscall.SIGSTOP, "mysql-operator")},
	{"node lost", false, onNode("kill", "start")},
	{"node cut off", false, onNode("cut", "heal")},
	{"node hears nothing", false, onNode("deafen", "heal")},
	{"node is not heard", false, onNode("mute", "heal")},
	{"node cannot call another", false, onNode("block", "heal")},
	{"API server stopped", false, stopAPIServer},
	{"operator stopped", true, stopOperator},
	{"pod deleted", true, deletePod},
	{"volume wiped", true, wipeVolume},
	{"scaled", true, scale},
	{"rollout", true, request("restart")},
	{"switchover", true, request("switchover")},
	{"backup", true, backUp},
}

func signal(signal syscall.Signal, program string) injector {
	return func(e *episode) (string, func() error, error) {
		pod := e.victim()
		subject := program + " in " + pod.Name
		for _, process := range harness.ProcessesOf(&pod) {
			if process.Name != program || e.busy(subject) {
				continue
			}
			handle, err := os.FindProcess(process.PID)
			if err == nil {
				err = handle.Signal(signal)
			}
			if signal == syscall.SIGKILL {
				return subject, nil, err
			}
			return subject, func() error {
				_ = handle.Signal(syscall.SIGCONT) // it may have been killed meanwhile
				return nil
			}, err
		}
		return "", nil, nil
	}
}

func onNode(fault, cure string) injector {
	return func(e *episode) (string, func() error, error) {
		node := e.victim().Spec.NodeName
		number, err := strconv.Atoi(strings.TrimPrefix(node, "node"))
		if err != nil || e.busy(node) {
			return "", nil, nil
		}
		args := []string{"node", strconv.Itoa(number), fault}
		if fault == "block" {
			args = append(args, strconv.Itoa((number+e.random.IntN(2))%3+1))
		}
		harness.Must(e.t, e.cluster.Do(args...))
		return node, func() error { return e.cluster.Do("node", strconv.Itoa(number), cure) }, nil
	}
}

func stopAPIServer(e *episode) (string, func() error, error) {
	if e.busy(apiServer) {
		return "", nil, nil
	}
	harness.Must(e.t, e.cluster.Do("apiserver", "stop"))
	return apiServer, func() error { return e.cluster.Do("apiserver", "start") }, nil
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

func stopOperator(e *episode) (string, func() error, error) {
	scaleTo := func(replicas int) error {
		return e.patch(&appsv1.Deployment{}, harness.OperatorNamespace, harness.OperatorName, fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
	}
	if e.busy("operator") {
		return "", nil, nil
	}
	return "operator", func() error { return scaleTo(1) }, scaleTo(0)
}

func deletePod(e *episode) (string, func() error, error) {
	pod := e.victim()
	return pod.Name, nil, e.cluster.API.Delete(e.t.Context(), &pod)
}

// wipeVolume stays within what is promised: one copy is lost at a time, and only where a write has two.
func wipeVolume(e *episode) (string, func() error, error) {
	pod := e.victim()
	if e.wiped || e.fewest < 3 {
		return "", nil, nil
	}
	claim := &corev1.PersistentVolumeClaim{}
	claim.Namespace, claim.Name, e.wiped = pod.Namespace, "data-"+pod.Name, true
	if err := e.cluster.API.Delete(e.t.Context(), claim); err != nil {
		return "", nil, err
	}
	harness.Must(e.t, client.IgnoreNotFound(e.cluster.API.Delete(e.t.Context(), &pod, client.GracePeriodSeconds(1))))
	// Before it can hand over.
	for _, process := range harness.ProcessesOf(&pod) {
		if process.Name == "mysql-operator" {
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
	}
	return pod.Name, nil, nil
}

func scale(e *episode) (string, func() error, error) {
	replicas := []int{2, 3, 3, 3, 3, 4, 5}[e.random.IntN(7)]
	var current v1alpha1.MysqlCluster
	if err := e.cluster.Get(string(e.cluster.Names), &current); err != nil || int(*current.Spec.Replicas) == replicas || e.wiped && replicas < 3 {
		return "", nil, err
	}
	e.fewest = min(e.fewest, replicas)
	return fmt.Sprint(replicas, " members"), nil, e.patchCluster(fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
}

func request(kind string) injector {
	return func(e *episode) (string, func() error, error) {
		return "the cluster", nil, e.patchCluster(fmt.Sprintf(`{"metadata": {"annotations": {"mysql.risso.dev/%s": "any@%d"}}}`, kind, e.random.Uint32()))
	}
}

func backUp(e *episode) (string, func() error, error) {
	backup := &v1alpha1.MysqlBackup{Spec: v1alpha1.MysqlBackupSpec{ClusterName: string(e.cluster.Names)}}
	backup.Namespace, backup.GenerateName = e.cluster.Name, "chaos-"
	err := e.cluster.API.Create(e.t.Context(), backup)
	return backup.Name, nil, err
}
