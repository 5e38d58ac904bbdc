package mysqld

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/pkg/errors"
)

// Process is one run of mysqld.
type Process struct {
	process *os.Process
	done    chan struct{}
	// exit and firstErrors are set before done is closed.
	exit        error
	firstErrors string
}

// shareFileLimit lets mysqld inherit a high limit on open files. Go raises the limit for this process, but by default
// gives child processes the original one. mysqld would derive open_files_limit from that low limit, and max_connections
// could then not be changed without a restart.
var shareFileLimit = sync.OnceFunc(func() {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err == nil {
		limit.Cur = min(limit.Max, 1<<20)
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) // if it fails, such a change needs a restart
	}
})

// spawn starts mysqld, and copies its output to log. mysqld inherits the lock, if there is one, and never outlives this
// process.
func spawn(binary string, args []string, lock *os.File, log io.Writer) (*Process, error) {
	shareFileLimit()
	output, input, err := os.Pipe()
	if err != nil {
		return nil, errors.Wrap(err, "starting mysqld")
	}
	defer input.Close()
	// The command gets no real context, because only Kill and Terminate may choose the signal that ends mysqld.
	command := exec.CommandContext(context.Background(), binary, args...)
	command.Stdout, command.Stderr = input, input
	command.ExtraFiles = []*os.File{lock}
	// mysqld gets its own process group, so that a SIGTERM for the agent does not reach it. See Terminate.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	// mysqld ignores the umask and reads these variables instead. They let the group use its files too.
	command.Env = append(os.Environ(), "UMASK=0660", "UMASK_DIR=0770")

	p := &Process{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Pdeathsig fires when the thread that started the child ends, so this goroutine holds on to its thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer output.Close()
		err := command.Start()
		started <- err
		if err != nil {
			return
		}
		p.firstErrors = relayOutput(output, log)
		p.exit = command.Wait()
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, errors.Wrap(err, "starting mysqld")
	}
	p.process = command.Process
	return p, nil
}

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exit says how the process ended. Call it only after Done is closed.
func (p *Process) Exit() string {
	if p.exit == nil {
		return "exit status 0"
	}
	return p.exit.Error()
}

// failure returns an error that quotes mysqld's first errors. If mysqld never came up, they give the cause.
func (p *Process) failure() error {
	return errors.Errorf("mysqld ended (%s)%s", p.Exit(), p.firstErrors)
}

// Kill sends SIGKILL.
func (p *Process) Kill() { _ = p.process.Kill() } // it fails only if the process has ended

// Terminate asks for a clean shutdown. It must not be used on a leader that has commits waiting for acknowledgements,
// because mysqld then tells their clients that they succeeded. Use Kill there.
func (p *Process) Terminate() { _ = p.process.Signal(syscall.SIGTERM) }

// Wait waits for the process, and returns an error unless it exits cleanly. It kills the process when the context ends,
// so it is only for a run that serves no client.
func (p *Process) Wait(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.Kill)()
	<-p.done
	if ctx.Err() != nil {
		return errors.Wrap(ctx.Err(), "waiting for mysqld")
	}
	if p.exit != nil {
		return p.failure()
	}
	return nil
}

var errorLine = regexp.MustCompile(`(?:\[ERROR\] (?:\[[\w-]+\] )*|^mysqld: )(.+)`)

// relayOutput copies mysqld's output to log until the output ends, and returns the first errors in it.
func relayOutput(output io.Reader, log io.Writer) (firstErrors string) {
	const maxLine, maxErrorBytes = 64 << 10, 500
	lines := bufio.NewReaderSize(output, maxLine)
	for {
		line, err := lines.ReadSlice('\n')
		_, _ = log.Write(line) // a log that fails must not block the server
		if match := errorLine.FindSubmatch(line); match != nil && len(firstErrors) < maxErrorBytes && string(match[1]) != "Aborting" {
			firstErrors += ": " + strings.TrimSuffix(strings.ToValidUTF8(string(match[1][:min(len(match[1]), maxErrorBytes)]), ""), ".")
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return firstErrors
		}
	}
}
