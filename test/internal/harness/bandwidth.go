package harness

import (
	"fmt"
	"os"
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
)

// LimitReplication bounds what this mysqld sends to all its followers together. Clients and the agents are not slowed.
func (p Process) LimitReplication(t *testing.T, megabytesPerSecond int) (lift func()) {
	t.Helper()
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", p.PID)) // held open, because the process may end first
	Must(t, err)
	t.Cleanup(func() { _ = network.Close() })
	tc := func(commands string) {
		_, err := run(commands, "nsenter", fmt.Sprintf("--net=/proc/%d/fd/%d", os.Getpid(), network.Fd()), "tc", "-batch", "-")
		Must(t, err)
	}
	tc(fmt.Sprintf(`qdisc add dev eth0 root handle 1: htb
class add dev eth0 parent 1: classid 1:1 htb rate %dmbps quantum 60000
filter add dev eth0 parent 1: protocol ip u32 match ip sport %d 0xffff flowid 1:1
`, megabytesPerSecond, protocol.AdminPort))
	return undoAtEnd(t, func() { tc("qdisc del dev eth0 root\n") })
}
