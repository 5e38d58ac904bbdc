package mysqld

import (
	"os"

	"risso.dev/mysql-operator/internal/binlog"
)

// LogMeter counts the bytes that mysqld writes to its binlog and its relay log. It reads the sizes of the files,
// because the server does not show its position in the middle of a transaction.
type LogMeter struct {
	// newest maps the path of each log's index to the log's newest file, as it was last seen.
	newest  map[string]logFile
	written int64
}

type logFile struct {
	path string
	size int64
}

// NewLogMeter returns a meter, which is not safe for concurrent use.
func (v *Volume) NewLogMeter() *LogMeter {
	return &LogMeter{newest: map[string]logFile{v.BinlogIndex(): {}, v.dataPath("relay.index"): {}}}
}

// Written returns a byte count that grows whenever either log has grown. It hangs if the volume hangs.
func (m *LogMeter) Written() int64 {
	for index, before := range m.newest {
		// The log may not exist, or mysqld may be replacing its index. The next call counts what this one misses.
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
