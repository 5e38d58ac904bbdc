//go:build sandbox

package chaos

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

const throttledCores, slowWritesPerSecond = 0.1, 20

func signal(signal syscall.Signal, program string) injector {
	return func(e *episode) (hit, error) {
		pod := e.victim()
		h := hit{subject: program + " in " + pod.Name, members: []string{pod.Name}}
		for _, process := range harness.ProcessesOf(&pod) {
			if process.Name != program || e.busy(h.subject) {
				continue
			}
			handle, err := os.FindProcess(process.PID)
			if err == nil {
				err = handle.Signal(signal)
			}
			if signal == syscall.SIGSTOP {
				h.undo = func() error {
					_ = handle.Signal(syscall.SIGCONT) // it may have been killed meanwhile
					return nil
				}
			}
			return h, err
		}
		return hit{}, nil
	}
}

func killContainer(e *episode) (hit, error) {
	pod := e.victim()
	wasRunning := harness.KillContainerOf(&pod)
	if !wasRunning {
		return hit{}, nil
	}
	return hit{subject: pod.Name, members: []string{pod.Name}}, nil
}

func throttleCPU(e *episode) (h hit, err error) {
	pod := e.victim()
	h.subject = "the CPU of " + pod.Name
	if e.busy(h.subject) {
		return hit{}, nil
	}
	h.undo, err = harness.LimitCPUOf(&pod, throttledCores)
	return h, err
}

func slowDisk(e *episode) (h hit, err error) {
	pod := e.victim()
	h.subject = "the disk of " + pod.Name
	if e.busy(h.subject) {
		return hit{}, nil
	}
	h.undo, err = e.disks.Slow(&pod, slowWritesPerSecond)
	return h, err
}

// losePower shares no episode with a wiped volume: a write that only those two members held would lose both its copies.
func losePower(e *episode) (hit, error) {
	node := e.victim().Spec.NodeName
	if node == "" || e.wiped || e.busy(node) {
		return hit{}, nil
	}
	err := e.disks.LosePower(node)
	if errors.Is(err, harness.ErrDiskShared) {
		return hit{}, err
	}
	harness.Must(e.t, err)
	e.lostPower = true
	return hit{node, e.membersOn(node), func() error { return e.cluster.Do("node", strings.TrimPrefix(node, "node"), "start") }}, nil
}

func onNode(fault, repair string) injector {
	return func(e *episode) (hit, error) {
		node := e.victim().Spec.NodeName
		number, err := strconv.Atoi(strings.TrimPrefix(node, "node"))
		if err != nil || e.busy(node) {
			return hit{}, nil
		}
		args, members := []string{"node", strconv.Itoa(number), fault}, e.membersOn(node)
		if fault == "block" {
			other := (number+e.random.IntN(2))%3 + 1
			args, members = append(args, strconv.Itoa(other)), e.membersOn(node, fmt.Sprint("node", other))
		}
		harness.Must(e.t, e.cluster.Do(args...))
		return hit{node, members, func() error { return e.cluster.Do("node", strconv.Itoa(number), repair) }}, nil
	}
}
