package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
)

// Audit reads the API server's log of write requests, from the moment that it was opened.
// Only the operator and the agents are in that log. It has the requests that changed nothing, too.
type Audit struct {
	namespace string
	path      string
	offset    int64
}

type auditEntry struct {
	Verb                     string
	User                     struct{ Username string }
	ObjectRef                struct{ Namespace, Resource, Name, Subresource string }
	RequestReceivedTimestamp time.Time
}

// isHeartbeat reports whether this is the operator renewing its own lease, which it does every few seconds.
func (e auditEntry) isHeartbeat() bool {
	return e.ObjectRef.Namespace == OperatorNamespace && e.ObjectRef.Resource == "leases"
}

// OpenAudit starts to follow the writes in this namespace, and those in none.
func (n *Namespace) OpenAudit(t *testing.T) *Audit {
	t.Helper()
	audit := &Audit{namespace: n.Name, path: filepath.Join(n.directory, "log", "audit.log")}
	audit.readNew(t)
	return audit
}

// WritesUntil waits until this moment, and returns the writes since the last call, each as "USER VERB OBJECT".
// It takes the time from the operator's heartbeat in the log, so a log or an operator that is dead cannot pass as quiet.
func (a *Audit) WritesUntil(t *testing.T, end time.Time) (writes []string) {
	t.Helper()
	var heartbeat time.Time
	Await(t, time.Until(end)+ReactionTime, "the operator to renew its lease", func() error {
		for _, entry := range a.readNew(t) {
			switch object := entry.ObjectRef; {
			case entry.isHeartbeat():
				heartbeat = entry.RequestReceivedTimestamp
			case object.Namespace == a.namespace || object.Namespace == "":
				name := filepath.Join(object.Resource, object.Name, object.Subresource)
				writes = append(writes, fmt.Sprintf("%s %s %s", entry.User.Username, entry.Verb, name))
			}
		}
		if heartbeat.Before(end) {
			return errors.Errorf("it last did at %s", heartbeat)
		}
		return nil
	})
	return writes
}

func (a *Audit) readNew(t *testing.T) (entries []auditEntry) {
	t.Helper()
	file, err := os.Open(a.path)
	Must(t, err)
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, a.offset, math.MaxInt64-a.offset))
	Must(t, err)
	for line := range strings.Lines(string(text)) {
		if !strings.HasSuffix(line, "\n") {
			break // it is being written
		}
		var entry auditEntry
		Must(t, json.Unmarshal([]byte(line), &entry))
		entries = append(entries, entry)
		a.offset += int64(len(line))
	}
	return entries
}
