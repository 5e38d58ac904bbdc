package job

import (
	"io"
	"maps"
	"regexp"
	"strings"
	"sync"
)

// replayCnf lets the applier pass over a row that is missing or is there already, as happens in tables that a backup
// leaves empty. MySQL cannot do that for some tables only, so the log must name each case, and mismatches reads it.
// The source has had the same MEMORY rows and engines, whatever this cluster's my.cnf allows.
const replayCnf = `
[mysqld]
replica_skip_errors = 1032,1062
log_error_verbosity = 3
log_error_suppression_list = ""
log_error_services = "log_filter_internal; log_sink_internal"
max_heap_table_size = 1024G
disabled_storage_engines = ""
`

var (
	logEntry     = regexp.MustCompile(`^\d{4}-\S+ \d+ \[(\w+)\]`)
	skippedError = regexp.MustCompile(`Could not execute \w+ event|Error_code: (MY-00)?(1032|1062)\b`)
	skippedTable = regexp.MustCompile(`Could not execute \w+ event on table (.+?); `)
	skippedGTID  = regexp.MustCompile(`executing transaction '([\w:-]+)'`)
)

// mismatches takes mysqld's log a line at a time, and keeps the errors that the applier has passed over.
// It passes on all but the notes, which are many, and quote rows.
type skippedRows struct {
	log io.Writer

	lock sync.Mutex
	// firstByTable has each table's first transaction that did not fit. What names no table is under "".
	firstByTable map[string]string
	inNote       bool
	// sawNotes shows that notes arrive, so that finding no mismatch means something.
	sawNotes bool
}

func (m *skippedRows) Write(line []byte) (int, error) {
	m.lock.Lock()
	defer m.lock.Unlock()
	entry := logEntry.FindSubmatch(line)
	if entry != nil { // Otherwise the entry before goes on.
		m.inNote = string(entry[1]) == "Note"
	}
	if !m.inNote {
		return m.log.Write(line)
	}
	m.sawNotes = true
	if entry != nil && skippedError.Match(line) {
		table := strings.ToLower(firstGroup(skippedTable, line))
		if _, known := m.firstByTable[table]; !known {
			m.firstByTable[table] = firstGroup(skippedGTID, line)
		}
	}
	return len(line), nil
}

func (m *skippedRows) found() (first map[string]string, sawNotes bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	return maps.Clone(m.firstByTable), m.sawNotes
}

func firstGroup(pattern *regexp.Regexp, line []byte) string {
	if match := pattern.FindSubmatch(line); match != nil {
		return string(match[1])
	}
	return ""
}
