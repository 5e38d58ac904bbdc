// Package testkit holds what several packages' tests share: short checks (check.go), and ports and logs for the real
// servers that they start.
package testkit

import (
	"bytes"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"
)

var portsTaken sync.Map

// FreePort returns a port that is free, and that it has not returned before. The port is below the kernel's ephemeral
// range, where an outgoing connection could take it before the server listens.
func FreePort(t *testing.T) int {
	t.Helper()
	for range 100 {
		port := 10000 + rand.IntN(20000)
		_, taken := portsTaken.LoadOrStore(port, true)
		if taken {
			continue
		}
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			continue
		}
		if err := listener.Close(); err == nil {
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

// Log collects what a server prints. It may be read while the server writes to it.
type Log struct {
	lock sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(part []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.text.Write(part)
}

func (l *Log) String() string {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.text.String()
}
