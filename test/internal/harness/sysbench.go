package harness

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/tools"
)

const (
	sysbenchTables, sysbenchRows = 4, 10_000
	// sysbench has no timeouts, so it would wait for ever on a lost node. After this long with no commit it is restarted.
	sysbenchPatience     = 10 * time.Second
	sysbenchRestartPause = 200 * time.Millisecond
)

// Sysbench runs oltp_write_only on the tables sbtest1 to sbtest4. It reconnects after an error, and is restarted if it ends.
type Sysbench struct {
	bin, config string
	cancel      context.CancelFunc
	running     sync.WaitGroup

	mutex        sync.Mutex
	transactions float64
	complaint    string
}

// StartSysbench makes the tables unless they are there, and returns once transactions commit. It stops with the test at the latest.
func StartSysbench(t *testing.T, login Login, threads int) *Sysbench {
	t.Helper()
	return StartSysbenchAtRate(t, login, threads, 0)
}

// StartSysbenchAtRate begins this many transactions a second. Zero means as many as it can.
func StartSysbenchAtRate(t *testing.T, login Login, threads, rate int) *Sysbench {
	t.Helper()
	bin, err := tools.Bin(tools.Sysbench)
	Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), longestLoad)
	s := &Sysbench{bin: bin, config: writeSysbenchConfig(t, login), cancel: cancel}
	t.Cleanup(s.Stop)
	if login.Run(t, fmt.Sprintf("SHOW TABLES LIKE 'sbtest%d'", sysbenchTables)) == "" {
		output, err := s.command(ctx, "prepare").CombinedOutput()
		Must(t, errors.Wrapf(err, "preparing sysbench's tables: %s", output))
	}
	s.running.Go(func() {
		for ctx.Err() == nil {
			s.run(ctx, fmt.Sprint("--threads=", threads), fmt.Sprint("--rate=", rate))
			time.Sleep(sysbenchRestartPause)
		}
	})
	s.AwaitCommits(t)
	return s
}

// writeSysbenchConfig keeps the password off the command line.
func writeSysbenchConfig(t *testing.T, login Login) string {
	t.Helper()
	host, port, err := net.SplitHostPort(login.Address)
	Must(t, err)
	file := filepath.Join(t.TempDir(), "sysbench.conf")
	Must(t, os.WriteFile(file, fmt.Appendf(nil, "mysql-host=%s\nmysql-port=%s\nmysql-user=%s\nmysql-password=%s\nmysql-db=%s\n",
		host, port, login.User, login.Password, login.Database), 0o600))
	return file
}

func (s *Sysbench) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(s.bin, "sysbench"), append([]string{
		"oltp_write_only", "--config-file=" + s.config, fmt.Sprint("--tables=", sysbenchTables), fmt.Sprint("--table-size=", sysbenchRows),
	}, args...)...)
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
func (s *Sysbench) run(ctx context.Context, args ...string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(sysbenchPatience, cancel)
	defer watchdog.Stop()
	command := s.command(ctx, append(args, "--time=0", "--report-interval=1", "--mysql-ignore-errors=all", "run")...)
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
