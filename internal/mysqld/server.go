package mysqld

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/durable"
	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
)

// Server runs mysqld on a volume. It needs nothing from the image but that program and its plugins.
type Server struct {
	// Binary is a path, or a name on PATH.
	Binary string
	Volume *Volume
	// RunDir holds the socket and the keys, and TempDir the temporary files and the slow log.
	RunDir, TempDir string
	// AdminAddress is one of this host's own, and no wildcard.
	BindAddress, AdminAddress string
	Port, AdminPort           int
	// ExporterPassword is empty unless mysqld_exporter runs beside the server.
	ExporterPassword string
	// Log takes the error log and the slow log.
	Log io.Writer
}

// Validate returns mysqld's words if that refuses this my.cnf, and an error if it could not be asked.
// It may run beside the server, and needs no volume.
func (s Server) Validate(ctx context.Context, myCnf string) (refusal string, err error) {
	scratch, err := os.MkdirTemp(s.TempDir, "validate")
	if err != nil {
		return "", errors.WithStack(err)
	}
	defer os.RemoveAll(scratch)
	args, err := defaultsFile(filepath.Join(scratch, "my.cnf"), myCnf)
	if err != nil {
		return "", err
	}
	args = append(append(args, forcedArgs()...), "--datadir="+scratch, "--validate-config")
	process, err := spawn(s.Binary, args, nil, io.Discard)
	if err != nil {
		return "", err
	}
	err = process.Wait(ctx)
	if exit := (*exec.ExitError)(nil); err != nil && errors.As(process.exit, &exit) && exit.Exited() {
		return err.Error(), nil
	}
	return "", err
}

// Initialize replaces the data folder, whatever it holds, with a new one.
func (s Server) Initialize(ctx context.Context, initCnf string) error {
	if err := s.Volume.RemoveData(); err != nil {
		return err
	}
	args, err := defaultsFile(s.run("init.cnf"), initCnf)
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.run("init.sql"), []byte(mysql.InitializeScript), 0o600); err != nil {
		return errors.WithStack(err)
	}
	process, err := spawn(s.Binary, append(args,
		"--initialize-insecure", "--init-file="+s.run("init.sql"), "--datadir="+s.Volume.data(""), "--tmpdir="+s.TempDir,
		"--secure-file-priv=NULL", "--skip-log-bin", "--auto-generate-certs=OFF",
		// A folder that is not finished is made again, and a clean end flushes everything.
		"--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=OFF",
	), s.Volume.lock, s.Log)
	if err != nil {
		return err
	}
	return process.Wait(ctx)
}

// Start starts mysqld: read-only, offline, and with replication stopped. The client works once AwaitUp has returned.
func (s Server) Start(myCnf, serverUUID string) (*Process, *mysql.Client, error) {
	args, err := defaultsFile(s.run("my.cnf"), myCnf)
	if err != nil {
		return nil, nil, err
	}
	agentPassword := password.New()
	if err := os.WriteFile(s.run("init.sql"), []byte(mysql.StartScript(agentPassword, s.ExporterPassword)), 0o600); err != nil {
		return nil, nil, errors.WithStack(err)
	}
	if err := s.prepareFiles(serverUUID); err != nil {
		return nil, nil, err
	}
	client, err := mysql.Open(net.JoinHostPort(s.AdminAddress, strconv.Itoa(s.AdminPort)), agentPassword)
	if err != nil {
		return nil, nil, err
	}
	args = append(append(args, forcedArgs()...),
		fmt.Sprintf("--server-id=%d", max(crc32.ChecksumIEEE([]byte(serverUUID)), 1)),
		"--datadir="+s.Volume.data(""), "--tmpdir="+s.TempDir, "--slow-query-log-file="+s.slowLog(),
		"--socket="+s.run("mysqld.sock"), "--pid-file="+s.run("mysqld.pid"), "--init-file="+s.run("init.sql"),
		"--bind-address="+s.BindAddress, "--port="+strconv.Itoa(s.Port),
		"--admin-address="+s.AdminAddress, "--admin-port="+strconv.Itoa(s.AdminPort),
		"--ssl-ca="+s.AuthorityFile(), "--ssl-cert="+s.run(certificateFile), "--ssl-key="+s.run(keyFile),
	)
	process, err := spawn(s.Binary, args, s.Volume.lock, s.Log)
	if err != nil {
		client.Close()
		return nil, nil, err
	}
	return process, client, nil
}

func (s Server) prepareFiles(serverUUID string) error {
	// These name a process id, which in a new container may be alive again.
	for _, name := range []string{"mysqld.sock.lock", "mysqld.pid"} {
		if err := os.RemoveAll(s.run(name)); err != nil {
			return errors.WithStack(err)
		}
	}
	if err := binlog.BeforeStart(s.Volume.BinlogIndex()); err != nil {
		return err
	}
	identity := "[auto]\nserver-uuid=" + serverUUID + "\n"
	if old, _ := readFile(s.Volume.data("auto.cnf"), 1<<10); string(old) == identity {
		return nil
	}
	return durable.Replace(s.Volume.data("auto.cnf"), []byte(identity))
}

// AwaitUp returns the server's UUID and version once it answers. It has no deadline of its own, because recovery and
// upgrades take as long as they take.
func AwaitUp(ctx context.Context, process *Process, client *mysql.Client) (uuid, release string, err error) {
	const attemptLimit, retryPause, loginLimit = 10 * time.Second, 25 * time.Millisecond, 20 * time.Second
	for lastUnready := time.Now(); ; {
		attempt, cancel := context.WithTimeout(ctx, attemptLimit)
		uuid, release, err = client.Identify(attempt)
		cancel()
		// Anything else comes from a server that is up, such as one with which TLS cannot be agreed.
		if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, context.DeadlineExceeded) {
			lastUnready = time.Now()
		}
		if err == nil || mysql.IsServerError(err) || time.Since(lastUnready) > loginLimit {
			return uuid, release, err
		}
		select {
		case <-process.Done():
			return "", "", process.failure()
		case <-ctx.Done():
			return "", "", errors.Wrap(ctx.Err(), "waiting for mysqld")
		case <-time.After(retryPause):
		}
	}
}

func (s Server) run(name string) string { return filepath.Join(s.RunDir, name) }

// defaultsFile writes the only option file that mysqld will read, and returns the first arguments.
func defaultsFile(path, text string) ([]string, error) {
	args := []string{"--defaults-file=" + path}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return args, errors.WithStack(os.WriteFile(path, []byte(text), 0o600))
}

func forcedArgs() []string {
	var args []string
	for _, plugin := range mycnf.Plugins() {
		args = append(args, "--plugin-load-add="+plugin)
	}
	for _, setting := range mycnf.Forced() {
		args = append(args, "--"+setting.Key+"="+setting.Value)
	}
	return args
}
