package job

import (
	"io"
	"maps"
	"regexp"
	"strings"
	"sync"
)

// replayCnf lets the applier skip a row that is missing (error 1032) or is there already (1062), as happens in tables
// that a backup leaves empty. MySQL cannot limit that to some tables, so the error log is made to name each case, and
// skippedRows reads it. The last two settings allow whatever MEMORY rows and engines the source had, even if this
// cluster's my.cnf does not.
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

// skippedRows receives mysqld's log, one line per Write, and records the tables in which the applier has skipped
// rows. It forwards every entry except the notes, which are many and quote the values of rows.
type skippedRows struct {
	log io.Writer

	lock sync.Mutex
	// firstByTable maps a table to the GTID of its first skipped row. An entry that names no table is under "".
	firstByTable map[string]string
	// inNote is true while the current log entry is a note.
	inNote bool
	// sawNotes is true once any note has arrived. Until then, finding no skipped row proves nothing.
	sawNotes bool
}

func (m *skippedRows) Write(line []byte) (int, error) {
	m.lock.Lock()
	defer m.lock.Unlock()
	entry := logEntry.FindSubmatch(line)
	if entry != nil { // Any other line continues the previous entry.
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
