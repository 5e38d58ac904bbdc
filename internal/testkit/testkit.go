// Package testkit is what the tests that start real servers on this host share.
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

// FreePort picks from below the range that the kernel gives to outgoing connections, which could take the port first.
func FreePort(t *testing.T) int {
	t.Helper()
	for range 100 {
		port := 10000 + rand.IntN(20000)
		if _, taken := portsTaken.LoadOrStore(port, true); taken {
			continue
		}
		if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

// Log collects what a server prints, and may be read meanwhile.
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
