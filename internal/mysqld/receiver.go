package mysqld

import (
	"context"
	"syscall"
	"time"

	"risso.dev/mysql-operator/internal/mysql"
)

const (
	// receiverPatience is well over what it takes to stop a receiver that is connected.
	receiverPatience = 100 * time.Millisecond
	interruptPace    = 5 * time.Millisecond
)

// StopReceiver is Client.StopReceiver, and is quick also if the source fell silent while the receiver was logging in.
//
// KILL does not reach a receiver then. STOP REPLICA interrupts its thread with SIGALRM every two seconds, and the thread
// gives up only at the 21st signal. So the same signals are sent from here, sooner.
func (p *Process) StopReceiver(ctx context.Context, client *mysql.Client) error {
	stopping, stopped := context.WithCancel(ctx)
	defer stopped()
	go p.interruptLogin(stopping, client)
	return client.StopReceiver(ctx)
}

func (p *Process) interruptLogin(ctx context.Context, client *mysql.Client) {
	for wait := receiverPatience; ; wait = interruptPace {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		thread, err := client.ConnectingReceiver(ctx)
		if err != nil {
			return // none is connecting, or the statement will meet the same trouble and report it
		}
		_ = syscall.Tgkill(p.process.Pid, thread, syscall.SIGALRM) // it fails only if the thread has ended
	}
}
