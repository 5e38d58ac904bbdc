package harness

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// podLogs reads containers' logs from the nodes' disks, which works with a node or the API server down.
// It holds each file open, so that the log of a deleted pod can still be read.
type podLogs struct {
	patterns []string

	mutex sync.Mutex
	files map[string]*os.File
}

func followPodLogs(t *testing.T, sandboxDirectory string, namespaces ...string) *podLogs {
	logs := &podLogs{files: map[string]*os.File{}}
	for _, namespace := range namespaces {
		logs.patterns = append(logs.patterns, filepath.Join(sandboxDirectory, "node?/varlog/pods", namespace+"_*/*/*.log"))
	}
	t.Cleanup(func() {
		for _, file := range logs.files {
			_ = file.Close()
		}
	})
	repeat(t, 500*time.Millisecond, logs.openNew)
	return logs
}

func (l *podLogs) openNew() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, pattern := range l.patterns {
		paths, _ := filepath.Glob(pattern) // the pattern is well formed
		for _, path := range paths {
			_, name, _ := strings.Cut(path, "/varlog/pods/")
			if l.files[name] != nil {
				continue
			}
			if file, err := os.Open(path); err == nil { // else the kubelet has just removed it
				l.files[name] = file
			}
		}
	}
}

// Logs returns the log of each run of each container, the operator's too, by NAMESPACE_POD_UID/CONTAINER/RUN.log.
func (n *Namespace) Logs(t *testing.T) map[string]string {
	t.Helper()
	n.logs.openNew()
	n.logs.mutex.Lock()
	defer n.logs.mutex.Unlock()
	texts := map[string]string{}
	for name, file := range n.logs.files {
		text, err := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt64))
		Must(t, err)
		texts[name] = string(text)
	}
	return texts
}

// Stdout returns what a pod's containers have written to their standard output.
func (n *Namespace) Stdout(t *testing.T, pod string) string {
	t.Helper()
	var stdout strings.Builder
	for name, text := range n.Logs(t) {
		if !strings.HasPrefix(name, n.Name+"_"+pod+"_") {
			continue
		}
		for line := range strings.Lines(text) {
			if stream, text := parseLogLine(line); stream == "stdout" {
				stdout.WriteString(text)
			}
		}
	}
	return stdout.String()
}

// checkNoRace can find one only in programs that were built with RACE=1.
func (n *Namespace) checkNoRace(t *testing.T) {
	t.Helper()
	for name, text := range n.Logs(t) {
		if _, report, found := strings.Cut(text, "WARNING: DATA RACE"); found {
			report, _, _ = strings.Cut(report, "==================")
			t.Errorf("%s reports a data race:%s", name, report)
		}
	}
}

// parseLogLine reads the container runtime's "TIME STREAM FLAG TEXT".
func parseLogLine(line string) (stream, text string) {
	if fields := strings.SplitN(line, " ", 4); len(fields) == 4 {
		return fields[1], fields[3]
	}
	return "", line
}
