package tutorial

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/pkg/errors"
)

// Shell is one bash process, so that a block can use the variables of earlier ones. The first command that fails ends it.
type Shell struct {
	input   io.Writer
	replies *bufio.Reader
	// scratch holds the current block and its output.
	scratch string
	kill    func() error
}

// StartShell starts bash in this directory, with these variables added to its environment.
// The end of the test kills it, and whatever it is running.
func StartShell(t *testing.T, directory string, variables ...string) (*Shell, error) {
	shell := &Shell{scratch: t.TempDir()}
	bash := exec.CommandContext(t.Context(), "bash", "--norc", "-euo", "pipefail")
	bash.Dir, bash.Env = directory, append(os.Environ(), variables...)
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.kill = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	bash.Cancel = shell.kill
	input, err := bash.StdinPipe()
	if err != nil {
		return nil, errors.WithStack(err)
	}
	replies, err := bash.StdoutPipe()
	if err != nil {
		return nil, errors.WithStack(err)
	}
	shell.input, shell.replies = input, bufio.NewReader(replies)
	if err := bash.Start(); err != nil {
		return nil, errors.Wrap(err, "starting bash")
	}
	t.Cleanup(func() { _ = bash.Wait() }) // It was killed, so it always reports an error.
	return shell, nil
}

// Run returns what the commands wrote to their standard output and standard error, also if they fail.
func (s *Shell) Run(commands string, timeout time.Duration) (string, error) {
	script, log := filepath.Join(s.scratch, "block.sh"), filepath.Join(s.scratch, "output")
	if err := os.WriteFile(script, []byte(commands), 0o600); err != nil {
		return "", errors.WithStack(err)
	}
	deadline := time.AfterFunc(timeout, func() { _ = s.kill() })
	defer deadline.Stop()
	// The block gets no input, so that it cannot read what is meant for the shell. The empty line says that it has succeeded.
	if _, err := fmt.Fprintf(s.input, "source '%s' </dev/null >'%s' 2>&1; echo\n", script, log); err != nil {
		return "", errors.Wrap(err, "the shell has ended")
	}
	_, failure := s.replies.ReadString('\n')
	output, err := os.ReadFile(log)
	if failure != nil {
		return string(output), errors.Errorf("a command failed, or the block took longer than %s", timeout)
	}
	return string(output), errors.WithStack(err)
}
