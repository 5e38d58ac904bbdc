package harness

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

const (
	sysbenchTables, sysbenchRows = 4, 10_000
	// sysbench has no timeouts, so it would wait for ever on a lost node. After this long with no commit it is restarted.
	sysbenchPatience     = 10 * time.Second
	sysbenchRestartPause = 200 * time.Millisecond
)

// SysbenchJob says what sysbench runs, on the tables sbtest1 to sbtest4.
type SysbenchJob struct {
	Script  string
	Threads int
	// Rate is how many transactions begin each second. Zero means as many as it can.
	Rate int
	// Certificates is a Secret with the standard keys, and turns TLS on. sysbench insists on a certificate of its own.
	Certificates map[string][]byte
	// Strict makes any error but a deadlock end the process, and count. Otherwise sysbench reconnects.
	Strict bool
}

// Sysbench is a running job. It is restarted if it ends.
type Sysbench struct {
	job            SysbenchJob
	bin, directory string
	cancel         context.CancelFunc
	running        sync.WaitGroup

	mutex        sync.Mutex
	transactions float64
	complaint    string
	failures     []string
}

// StartSysbench runs oltp_write_only without TLS, as fast as it can.
func StartSysbench(t *testing.T, login Login, threads int) *Sysbench {
	t.Helper()
	return StartSysbenchAtRate(t, login, threads, 0)
}

// StartSysbenchAtRate begins this many transactions a second.
func StartSysbenchAtRate(t *testing.T, login Login, threads, rate int) *Sysbench {
	t.Helper()
	return SysbenchJob{Script: "oltp_write_only", Threads: threads, Rate: rate}.Start(t, login)
}

// Start returns once transactions commit. It stops with the test at the latest.
func (job SysbenchJob) Start(t *testing.T, login Login) *Sysbench {
	t.Helper()
	s := job.prepare(t, login)
	ctx, cancel := context.WithTimeout(t.Context(), longestLoad)
	s.cancel = cancel
	t.Cleanup(s.Stop)
	s.running.Go(func() {
		for ctx.Err() == nil {
			s.run(ctx)
			time.Sleep(sysbenchRestartPause)
		}
	})
	s.AwaitCommits(t)
	return s
}

// Measure returns the transactions a second over this time.
func (job SysbenchJob) Measure(t *testing.T, login Login, span time.Duration) float64 {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), span+StartTime)
	defer cancel()
	output, err := job.prepare(t, login).command(ctx, fmt.Sprint("--threads=", job.Threads), fmt.Sprint("--time=", span.Seconds()), "run").CombinedOutput()
	rate := regexp.MustCompile(`transactions: +\d+ +\(([\d.]+) per sec`).FindSubmatch(output)
	if err != nil || rate == nil {
		t.Fatalf("sysbench ended with %v: %s", err, output)
	}
	return testkit.Must(strconv.ParseFloat(string(rate[1]), 64))(t)
}

// prepare makes the tables, unless they are there.
func (job SysbenchJob) prepare(t *testing.T, login Login) *Sysbench {
	t.Helper()
	s := &Sysbench{job: job, bin: testkit.Must(tools.Bin(tools.Sysbench))(t), directory: t.TempDir()}
	s.writeConfig(t, login)
	if login.Run(t, fmt.Sprintf("SHOW TABLES LIKE 'sbtest%d'", sysbenchTables)) == "" {
		ctx, cancel := context.WithTimeout(t.Context(), longestLoad)
		defer cancel()
		output, err := s.command(ctx, "prepare").CombinedOutput()
		Must(t, errors.Wrapf(err, "preparing sysbench's tables: %s", output))
	}
	return s
}

// writeConfig keeps the password off the command line.
func (s *Sysbench) writeConfig(t *testing.T, login Login) {
	t.Helper()
	host, port, err := net.SplitHostPort(login.Address)
	Must(t, err)
	config := fmt.Sprintf("mysql-host=%s\nmysql-port=%s\nmysql-user=%s\nmysql-password=%s\nmysql-db=%s\n", host, port, login.User, login.Password, login.Database)
	if s.job.Certificates != nil {
		config += "mysql-ssl=on\n"
		// It looks for these names in its working directory.
		for file, key := range map[string]string{"cacert.pem": protocol.AuthorityKey, "client-cert.pem": protocol.CertificateKey, "client-key.pem": protocol.PrivateKeyKey} {
			Must(t, os.WriteFile(filepath.Join(s.directory, file), s.job.Certificates[key], 0o600))
		}
	}
	Must(t, os.WriteFile(filepath.Join(s.directory, "sysbench.conf"), []byte(config), 0o600))
}

func (s *Sysbench) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(s.bin, "sysbench"), append([]string{
		s.job.Script, "--config-file=sysbench.conf", fmt.Sprint("--tables=", sysbenchTables), fmt.Sprint("--table-size=", sysbenchRows),
	}, args...)...)
	command.Dir = s.directory
	// The package is only unpacked, so its scripts, its libraries and the caching_sha2_password plugin are not where it looks.
	usr := filepath.Join(s.bin, "..", "root", "usr")
	scripts := filepath.Join(usr, "share", "sysbench", "?.lua")
	libraries, _ := filepath.Glob(filepath.Join(usr, "lib", "*-linux-gnu")) // the patterns are well formed
	plugins, _ := filepath.Glob(filepath.Join(usr, "lib", "*-linux-gnu", "libmariadb3", "plugin"))
	command.Env = append(os.Environ(), "LUA_PATH="+scripts+";/usr/share/sysbench/?.lua", "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	for _, directory := range plugins {
		command.Env = append(command.Env, "MARIADB_PLUGIN_DIR="+directory)
	}
	return command
}

// run returns when one process has ended.
func (s *Sysbench) run(load context.Context) {
	ctx, cancel := context.WithCancel(load)
	defer cancel()
	watchdog := time.AfterFunc(sysbenchPatience, cancel)
	defer watchdog.Stop()
	ignored := "all"
	if s.job.Strict {
		ignored = "1213"
	}
	command := s.command(ctx, fmt.Sprint("--threads=", s.job.Threads), fmt.Sprint("--rate=", s.job.Rate),
		"--time=0", "--report-interval=1", "--mysql-ignore-errors="+ignored, "run")
	output, err := command.StdoutPipe()
	if err == nil {
		command.Stderr = command.Stdout
		err = command.Start()
	}
	if err != nil {
		s.note(0, err.Error())
		return
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var second, threads int
		var committed float64
		_, err := fmt.Sscanf(lines.Text(), "[ %ds ] thds: %d tps: %f", &second, &threads, &committed)
		switch {
		case err == nil && committed > 0:
			watchdog.Reset(sysbenchPatience)
			s.note(committed, "")
		case strings.HasPrefix(lines.Text(), "FATAL"):
			s.note(0, lines.Text())
		}
	}
	_ = command.Wait() // it ends only by failing or by being killed
	if load.Err() == nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.failures = append(s.failures, time.Now().UTC().Format(time.StampMilli)+" "+s.complaint)
	}
}

// Failures has a line for each time that the process has ended, or has made no progress.
func (s *Sysbench) Failures() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.failures)
}

func (s *Sysbench) note(committed float64, complaint string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.transactions, s.complaint = s.transactions+committed, complaint
}

// Transactions returns how many have committed, by the reports that sysbench makes each second.
func (s *Sysbench) Transactions() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return int(s.transactions)
}

// AwaitCommits waits for the next report of a second in which transactions committed.
func (s *Sysbench) AwaitCommits(t *testing.T) {
	t.Helper()
	before := s.Transactions()
	Await(t, StartTime, "sysbench to commit", func() error {
		if s.Transactions() > before {
			return nil
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return errors.Errorf("its last complaint was %q", s.complaint)
	})
}

// Stop ends the load.
func (s *Sysbench) Stop() {
	s.cancel()
	s.running.Wait()
}
