package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

var (
	// plainLine matches a line of an older agent's own log, or of the error log that it copied as mysqld wrote it.
	plainLine = regexp.MustCompile(`(?m)^(time=\S+ level=|\d{4}-\d\d-\d\dT\S+ \d+ \[\w+\] \[MY-\d+\])`)
	// jsonString matches one string of a record, with its quotes.
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// LogFilter returns a function that keeps the safe lines of a container's log. Those lines still need Redactor.Log.
// It returns nil for the user's sidecars and for unknown containers, because nothing is known about what they print.
func LogFilter(cluster *v1alpha1.MysqlCluster, container string) func(log string) string {
	if slices.ContainsFunc(cluster.Spec.PodPolicy.Sidecars, func(sidecar corev1.Container) bool { return sidecar.Name == container }) {
		return nil
	}
	switch container {
	case "mysql":
		return withoutStatements
	case "operator":
		// The operator logs in JSON about the clusters of every namespace, which may belong to other tenants.
		return keepLines(func(line string) bool {
			return !strings.Contains(line, `"namespace":`) || strings.Contains(line, `"namespace":"`+cluster.Namespace+`"`)
		})
	case "install-agent", "metrics", "haproxy", "guide", "gateway":
		return func(log string) string { return log }
	}
	return nil
}

// withoutStatements leaves out the slow log, and whatever mysqld prints outside an entry, such as the statement that it
// crashed on. An older agent copied statements as they were, so in its log a line of JSON is somebody's data.
func withoutStatements(log string) string {
	if plainLine.MatchString(log) {
		return keepLines(plainLine.MatchString)(log)
	}
	return keepLines(func(line string) bool {
		var record struct{ TS, Level, Logger, Code string }
		if json.Unmarshal([]byte(line), &record) != nil || record.TS == "" || record.Level == "" {
			return false
		}
		return record.Logger != protocol.SlowLogName && (record.Logger != protocol.ErrorLogName || record.Code != "")
	})(log)
}

// Log is Text for a log. In a line of JSON it redacts each string as it reads once decoded, so that escapes hide no
// secret, and the line still parses.
func (r *Redactor) Log(log string) string {
	var redacted strings.Builder
	for line := range strings.Lines(log) {
		if json.Valid([]byte(line)) {
			redacted.WriteString(jsonString.ReplaceAllStringFunc(line, r.jsonString))
		} else {
			redacted.WriteString(r.Text(line))
		}
	}
	return redacted.String()
}

func (r *Redactor) jsonString(quoted string) string {
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // It comes from valid JSON.
	redacted := r.Text(text)
	if redacted == text {
		return quoted
	}
	// The data that an error quotes may go on for more lines.
	if at := quotedData.FindStringIndex(redacted); at != nil {
		redacted = redacted[:at[1]]
	}
	encoded, _ := json.Marshal(redacted) // Any string can be encoded.
	return string(encoded)
}

func keepLines(keep func(line string) bool) func(log string) string {
	return func(log string) string {
		var kept strings.Builder
		for line := range strings.Lines(log) {
			if keep(line) {
				kept.WriteString(line)
			}
		}
		return kept.String()
	}
}
