package harness

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"
	"time"
)

// LogRecord is one line of a Risso container's log.
type LogRecord struct {
	TS                       time.Time
	Level, Msg, Logger, Code string
	QuerySeconds             float64
}

// LogRecords returns what Risso's own containers have logged so far, the operator's too, by container name. It fails the
// test for each log with a line that is no record, so every pod must run this release.
func (n *Namespace) LogRecords(t *testing.T) map[string][]LogRecord {
	t.Helper()
	records := map[string][]LogRecord{}
	for name, log := range n.Logs(t) {
		container := path.Base(path.Dir(name))
		if !slices.Contains([]string{"operator", "install-agent", "mysql", "guide", "gateway", "version-service"}, container) {
			continue
		}
		for _, line := range wholeLines(log) {
			var record LogRecord
			if err := json.Unmarshal([]byte(line), &record); err != nil || record.TS.IsZero() || record.Level == "" {
				t.Errorf("%s has a line in another format (%v): %.300s", name, err, line)
				break
			}
			records[container] = append(records[container], record)
		}
	}
	return records
}

// wholeLines joins the parts into which the container runtime cuts a long line. It leaves out a line that is still being written.
func wholeLines(log string) (lines []string) {
	parts := map[string]string{}
	for entry := range strings.Lines(log) {
		fields := strings.SplitN(entry, " ", 4)
		if len(fields) < 4 || !strings.HasSuffix(entry, "\n") {
			continue
		}
		stream, isLast := fields[1], fields[2] == "F"
		parts[stream] += strings.TrimSuffix(fields[3], "\n")
		if isLast {
			lines, parts[stream] = append(lines, parts[stream]), ""
		}
	}
	return lines
}
