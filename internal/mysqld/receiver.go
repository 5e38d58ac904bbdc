package mysqld

import (
	"context"
	"syscall"
	"time"

	"risso.dev/mysql-operator/internal/mysql"
)

const (
	// receiverStopTimeout is much longer than it takes to stop a receiver that is connected.
	receiverStopTimeout = 100 * time.Millisecond
	interruptInterval   = 5 * time.Millisecond
)

// StopReceiver is like mysql.Follower.StopReceiver, but is also quick if the source went silent while the receiver was
// logging in.
//
// KILL does not reach a receiver in that state. STOP REPLICA interrupts its thread with SIGALRM every two seconds, and
// the thread gives up only at the 21st signal, after about 42 seconds. So this sends the same signals, much faster.
func (p *Process) StopReceiver(ctx context.Context, client *mysql.Client) error {
	stopping, stopped := context.WithCancel(ctx)
	defer stopped()
	go p.interruptLogin(stopping, client)
	return client.Follower.StopReceiver(ctx)
}

func (p *Process) interruptLogin(ctx context.Context, client *mysql.Client) {
	for wait := receiverStopTimeout; ; wait = interruptInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		thread, err := client.Follower.ConnectingReceiver(ctx)
		if err != nil {
			return // no receiver is logging in, or STOP REPLICA will hit the same error and report it
		}
		_ = syscall.Tgkill(p.process.Pid, thread, syscall.SIGALRM) // it fails only if the thread has ended
	}
}
