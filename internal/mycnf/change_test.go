package mycnf

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"
)

const gibibyte = 1 << 30

// side is a my.cnf, and how mysqld's help for it differs from the defaults below.
type side struct {
	myCnf string
	help  map[string]string
}

func (s side) parse(t *testing.T) File {
	values := map[string]string{
		"wait-timeout": "28800", "max-connections": "151", "back-log": "151", "host-cache-size": "279", "general-log": "FALSE",
		"long-query-time": "10", "innodb-tmpdir": noValue, "temptable-max-ram": "1073741824", "table-open-cache": "4000",
		"slave-parallel-workers": "4", "innodb-open-files": "0", "innodb-io-capacity": "200", "innodb-io-capacity-max": "4294967295",
		"innodb-buffer-pool-size": "134217728", "innodb-buffer-pool-instances": "0", "innodb-buffer-pool-chunk-size": "134217728",
	}
	maps.Copy(values, s.help)
	help := "  -a, --ansi          Use ANSI SQL syntax.\n  --wait-timeout=#    Seconds.\n\nVariables (--variable-name=value)\n" +
		fmt.Sprintf("%-40sValue (after reading options)\n%s -----\n", "and boolean options {FALSE|TRUE}", strings.Repeat("-", 39))
	for name, value := range values {
		help += fmt.Sprintf("%-40s%s\n", name, value)
	}
	file, err := Parse("[mysqld]\n"+s.myCnf+"\n", help+"\nTo see what values a running MySQL server is using, type\n")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func sets(key, value string) side {
	return side{key + " = " + value, map[string]string{strings.ReplaceAll(key, "_", "-"): value}}
}

// pool leaves the instances to mysqld if they are zero.
func pool(size, instances int64) side {
	s := sets(PoolSize, fmt.Sprint(size))
	if instances > 0 {
		s.myCnf += fmt.Sprintf("\n%s = %d", poolInstances, instances)
		s.help["innodb-buffer-pool-instances"] = fmt.Sprint(instances)
	}
	return s
}

func runsPool(version string, size, instances int64) Variables {
	return Variables{"version": version, PoolSize: fmt.Sprint(size), poolInstances: fmt.Sprint(instances)}
}

func TestAssignments(t *testing.T) {
	for name, test := range map[string]struct {
		from, to side
		running  Variables
		memory   int64
		// want lists the assignments, or is a part of the reason for a restart.
		want string
	}{
		"nothing":          {},
		"added":            {to: sets("wait_timeout", "60"), want: "wait_timeout=60"},
		"removed":          {from: sets("wait_timeout", "60"), running: Variables{"wait_timeout": "60"}, want: "wait_timeout=28800"},
		"already so":       {to: sets("wait_timeout", "28800")},
		"a bare key":       {to: side{"general_log", map[string]string{"general-log": "TRUE"}}, want: "general_log=ON"},
		"back to NULL":     {from: sets("innodb_tmpdir", "/a"), running: Variables{"innodb_tmpdir": "/a"}, want: "innodb_tmpdir=DEFAULT"},
		"a fraction":       {to: side{"long_query_time = 1.234567", map[string]string{"long-query-time": "1.23457"}}, want: "long_query_time=1.234567"},
		"loose and absent": {to: side{myCnf: "loose_absent = 1"}},
		"a component":      {to: side{myCnf: `loose_part.size = "2k"` + "\nloose_skip_part.on"}, want: "part.on=OFF part.size=2048"},
		"its text":         {to: side{myCnf: `loose_part.text = "a\\n\"=b"`}, want: `part.text=a\n"=b`},
		"its default":      {from: side{myCnf: "loose_part.size = 2"}, want: "part.size=DEFAULT"},
		"derived": {
			to:   side{"max_connections = 500", map[string]string{"max-connections": "500", "back-log": "500", "host-cache-size": "628"}},
			want: "host_cache_size=628 max_connections=500",
		},
		"derived by InnoDB": {to: sets("innodb_io_capacity", "3000"), want: "innodb_io_capacity=3000 innodb_io_capacity_max=6000"},

		"an option":            {to: side{myCnf: "loose_ansi"}, want: "restart: loose_ansi is no variable"},
		"a maximum":            {to: side{myCnf: "loose_maximum_wait_timeout = 5"}, want: "restart: is no variable"},
		"a key cache":          {to: side{myCnf: "hot.key_buffer_size = 1M"}, want: "restart: is no variable"},
		"several lines":        {to: side{myCnf: `innodb_tmpdir = "a\nread-only FALSE"`}, want: "restart: several lines"},
		"a late default":       {from: sets("temptable_max_ram", "5"), want: "restart: chooses the default of temptable_max_ram"},
		"read at a start":      {to: sets("slave_parallel_workers", "9"), want: "restart: replication reads it"},
		"a static follower":    {to: sets("table_open_cache", "9000"), want: "restart: innodb_open_files is not set"},
		"truncated when shown": {to: sets("innodb_tmpdir", "/a"), running: Variables{"innodb_tmpdir": strings.Repeat("a", 1024)}, want: "restart: too long"},
		"a small pool":         {from: pool(128<<20, 1), to: pool(200<<20, 0), want: PoolSize + "=268435456"},
		"less than a chunk":    {from: pool(128<<20, 1), to: pool(64<<20, 0), want: "restart: chunk_size"},
		"too large":            {from: pool(128<<20, 1), to: pool(512<<20, 0), memory: gibibyte, want: "restart: may not fit"},
		"absurd":               {from: pool(128<<20, 1), to: pool(1<<63-1, 1), want: "restart: may not fit"},
		"smaller, and tight":   {from: pool(896<<20, 0), to: pool(768<<20, 0), running: runsPool("8.4.2", 896<<20, 1), memory: gibibyte, want: PoolSize + "=805306368"},
		"8.0's eight":          {from: pool(8*gibibyte, 8), to: pool(2*gibibyte, 0), running: runsPool("8.0.33", 8*gibibyte, 8), want: PoolSize + "=2147483648"},
		"8.0's other":          {from: pool(2*gibibyte, 2), to: pool(3*gibibyte, 0), running: runsPool("8.0.33", 2*gibibyte, 2), want: "restart: instances"},
		"8.4's are unknown":    {from: pool(2*gibibyte, 2), to: pool(3*gibibyte, 0), running: runsPool("8.4.2", 2*gibibyte, 2), want: "restart: instances"},
		"or seen before":       {from: pool(2*gibibyte, 0), to: pool(3*gibibyte, 0), running: runsPool("8.4.2", 2*gibibyte, 2), want: PoolSize + "=3221225472"},
		"but not their cap":    {from: pool(2*gibibyte, 0), to: pool(3*gibibyte, 0), running: runsPool("8.4.2", 2*gibibyte, 8), want: "restart: instances"},
	} {
		t.Run(name, func(t *testing.T) {
			running := Variables{
				"wait_timeout": "28800", "max_connections": "151", "back_log": "151", "host_cache_size": "279", "general_log": "OFF",
				"long_query_time": "10.000000", "innodb_tmpdir": "", "temptable_max_ram": "5", "table_open_cache": "4000",
				"slave_parallel_workers": "4", "innodb_open_files": "4000", ioCapacity: "200", ioCapacityMax: "2000",
				PoolSize: "134217728", poolInstances: "1", poolChunk: "134217728", "part.size": "8", "part.on": "ON", "part.text": "",
			}
			maps.Copy(running, test.running)
			assignments, err := Change{test.from.parse(t), test.to.parse(t), running, cmp.Or(test.memory, 16*gibibyte)}.Assignments()
			var got []string
			for _, assignment := range assignments {
				if assignment.Default {
					assignment.Value = "DEFAULT"
				}
				got = append(got, assignment.Name+"="+assignment.Value)
			}
			if why, restarts := strings.CutPrefix(test.want, "restart: "); restarts != (err != nil) ||
				restarts && !strings.Contains(err.Error(), why) || !restarts && strings.Join(got, " ") != test.want {
				t.Errorf("got %q and the error %v, want %s", got, err, test.want)
			}
		})
	}
}
