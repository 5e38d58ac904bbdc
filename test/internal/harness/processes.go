package harness

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// Process is a process in a pod, seen from the host.
type Process struct {
	// PID is its id on the host.
	PID         int
	Name        string
	CommandLine string
}

// Processes returns a pod's processes, and none while there is no such pod.
func (n *Namespace) Processes(podName string) []Process {
	var pod corev1.Pod
	if n.Get(podName, &pod) != nil {
		return nil
	}
	return ProcessesOf(&pod)
}

// ProcessesOf needs no API server.
func ProcessesOf(pod *corev1.Pod) []Process { return processesInCgroup("/pod" + string(pod.UID) + "/") }

func processesInCgroup(part string) (processes []Process) {
	entries, _ := os.ReadDir("/proc") // the sandbox could not run without it
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if process := (Process{PID: pid}); err == nil && strings.Contains(process.read("cgroup"), part) {
			process.Name = strings.TrimSpace(process.read("comm"))
			process.CommandLine = strings.ReplaceAll(process.read("cmdline"), "\x00", " ")
			processes = append(processes, process)
		}
	}
	return processes
}

// read returns nothing once the process has ended.
func (p Process) read(file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID, file))
	return string(content)
}

// Status returns the first value of a field of /proc/PID/status, such as Uid or PPid.
func (p Process) Status(field string) (value int) {
	_, rest, _ := strings.Cut(p.read("status"), "\n"+field+":")
	if _, err := fmt.Sscan(rest, &value); err != nil {
		return -1
	}
	return value
}

// ProcessorTime returns what the process has used itself, without its children.
func (p Process) ProcessorTime() time.Duration {
	const userField, systemField, tick = 11, 12, 10 * time.Millisecond
	_, rest, _ := strings.Cut(p.read("stat"), ") ")
	fields := strings.Fields(rest)
	user, _ := strconv.Atoi(fields[userField])
	system, _ := strconv.Atoi(fields[systemField])
	return time.Duration(user+system) * tick
}

// HasOpen reports whether the process has a file of this name open, in any directory.
func (p Process) HasOpen(name string) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.PID))
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, err := os.Readlink(descriptor)
		return err == nil && filepath.Base(target) == name
	})
}

// Mysqld waits for a pod's mysqld to open its data, which one that only checks its configuration never does.
func (n *Namespace) Mysqld(t *testing.T, pod string) (mysqld Process) {
	t.Helper()
	Await(t, StartTime, "mysqld to run in "+pod, func() error {
		processes := n.Processes(pod)
		for _, mysqld = range processes {
			if mysqld.Name == "mysqld" && mysqld.HasOpen("mysql.ibd") {
				return nil
			}
		}
		return errors.Errorf("it runs %+v", processes)
	})
	return mysqld
}

// Kill ends the process at once.
func (p Process) Kill(t *testing.T) {
	t.Helper()
	Must(t, syscall.Kill(p.PID, syscall.SIGKILL))
}

// KillContainer ends a member's container at once, by killing the agent, which is the parent of this mysqld.
func (p Process) KillContainer(t *testing.T) {
	t.Helper()
	parent := Process{PID: p.Status("PPid")}
	if cgroup := p.read("cgroup"); cgroup == "" || parent.read("cgroup") != cgroup {
		t.Fatalf("%+v has no parent in its container", p)
	}
	handle, err := os.FindProcess(p.PID)
	Must(t, err)
	parent.Kill(t)
	// The kernel ends the others only once the first process has run its exit, and until then mysqld would answer.
	if err := handle.Kill(); !errors.Is(err, os.ErrProcessDone) {
		Must(t, err)
	}
}

// KillContainerOf ends all the processes of a member's container, as the kernel does on cgroup v2 when memory runs out.
// It returns false if the container is not running.
func KillContainerOf(pod *corev1.Pod) bool {
	processes := ProcessesOf(pod)
	agent := slices.IndexFunc(processes, func(p Process) bool { return strings.HasPrefix(p.CommandLine, protocol.AgentPath+" agent ") })
	if agent < 0 {
		return false
	}
	cgroup := processes[agent].read("cgroup")
	processes = slices.DeleteFunc(processes, func(p Process) bool { return cgroup == "" || p.read("cgroup") != cgroup })
	// All are stopped first, so that none sees another end.
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for _, process := range processes {
			_ = syscall.Kill(process.PID, signal) // it may have ended already
		}
	}
	return len(processes) > 0
}

// Freeze stops the process without closing its connections.
func (p Process) Freeze(t *testing.T) (thaw func()) {
	t.Helper()
	handle, err := os.FindProcess(p.PID) // unlike the number, a handle never comes to mean another process
	Must(t, err)
	Must(t, handle.Signal(syscall.SIGSTOP))
	return undoAtEnd(t, func() {
		if err := handle.Signal(syscall.SIGCONT); !errors.Is(err, os.ErrProcessDone) {
			Must(t, err)
		}
	})
}

// WatchCommandLines samples the processes of all pods until the test ends. The result returns the lines seen so far.
func WatchCommandLines(t *testing.T) func() []string {
	var mutex sync.Mutex
	seen := map[string]bool{}
	repeat(t, pollInterval, func() {
		mutex.Lock()
		defer mutex.Unlock()
		for _, process := range processesInCgroup("/risso-sandbox-node") {
			seen[process.CommandLine] = true
		}
	})
	return func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Sorted(maps.Keys(seen))
	}
}
