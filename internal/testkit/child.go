package testkit

import (
	"os/exec"
	"runtime"
	"syscall"

	"github.com/pkg/errors"
)

// StartChild starts a server that dies with this process, since a test that times out runs no cleanup. The channel is
// closed once it has exited.
func StartChild(command *exec.Cmd) (<-chan struct{}, error) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	started, done := make(chan error), make(chan struct{})
	go func() {
		// Pdeathsig fires when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(done)
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait()
		}
	}()
	return done, errors.Wrapf(<-started, "starting %s", command.Path)
}
