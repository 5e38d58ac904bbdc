package mysqld

import (
	"os"

	"risso.dev/mysql-operator/internal/binlog"
)

// LogMeter counts what mysqld writes to its binlog and its relay log. It reads the files' sizes, because the server
// shows no position while it is in the middle of a transaction.
type LogMeter struct {
	// newest holds the last file of each log as it was last seen, by the log's index.
	newest  map[string]logFile
	written int64
}

type logFile struct {
	path string
	size int64
}

// NewLogMeter returns a meter for one goroutine.
func (v *Volume) NewLogMeter() *LogMeter {
	return &LogMeter{newest: map[string]logFile{v.BinlogIndex(): {}, v.data("relay.index"): {}}}
}

// Written returns a count of bytes that grows whenever either log has. It hangs if the volume does.
func (m *LogMeter) Written() int64 {
	for index, before := range m.newest {
		// There may be no such log, or mysqld may be replacing its index. The next call makes up for it.
		path, err := binlog.Last(index)
		if err != nil {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if path != before.path {
			before.size = 0
		}
		m.written += max(info.Size()-before.size, 0)
		m.newest[index] = logFile{path, info.Size()}
	}
	return m.written
}
