package harness

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Binding is the data of a binding Secret.
type Binding map[string][]byte

// ThroughGateway puts the gateway's keys in the place of the others, as a pod's volume can.
func (b Binding) ThroughGateway() Binding {
	next := maps.Clone(b)
	for key, value := range b {
		if plain, ok := strings.CutPrefix(key, "gateway-"); ok {
			next[plain] = value
		}
	}
	return next
}

// Through puts another Service of the cluster in the place of the leader's.
func (b Binding) Through(cluster protocol.Names, service string) Binding {
	next := Binding{}
	for key, value := range b {
		next[key] = []byte(strings.ReplaceAll(string(value), cluster.LeaderService()+".", service+"."))
	}
	return next
}

// WithoutTLS takes the CA away, and lets the drivers fetch a server's public key instead.
func (b Binding) WithoutTLS() Binding {
	next := maps.Clone(b)
	delete(next, protocol.AuthorityKey)
	jdbc, _, _ := strings.Cut(string(b["uri-mariadb-jdbc"]), "?")
	next["uri-mariadb-jdbc"] = []byte(jdbc + "?allowPublicKeyRetrieval=true")
	next["uri-mysql2"] = []byte(string(b["uri"]) + "?allowPublicKeyRetrieval=true")
	return next
}

// Pools is the five drivers at work. Each takes turns between a transaction with a prepared statement, and a bare insert.
type Pools struct {
	stopped atomic.Bool
	running sync.WaitGroup

	mutex     sync.Mutex
	succeeded map[string]int
	failures  []error
}

// StartPools returns once every driver has written. They stop with the test at the latest.
func (c *Cluster) StartPools(t *testing.T, binding Binding) *Pools {
	t.Helper()
	const pause = 50 * time.Millisecond
	c.Writer(t).Run(t, "CREATE TABLE IF NOT EXISTS orders (id SERIAL, note TEXT)")
	p := &Pools{succeeded: map[string]int{}}
	for _, driver := range c.Drivers(t) {
		application := driver.Start(t, binding)
		Must(t, application.Exec(t, "transact"))
		p.note(driver.Name, nil)
		p.running.Go(func() {
			for turn := 0; !p.stopped.Load() && t.Context().Err() == nil; turn++ {
				p.note(driver.Name, application.try([]string{"transact", "INSERT INTO orders (note) VALUES ('bare')"}[turn%2]))
				time.Sleep(pause)
			}
		})
	}
	t.Cleanup(p.Stop)
	return p
}

func (p *Pools) note(driver string, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err == nil {
		p.succeeded[driver]++
	} else {
		p.failures = append(p.failures, errors.Wrap(err, time.Now().UTC().Format(time.StampMilli)))
	}
}

// Outcome returns how many requests of each driver have succeeded, and the errors of the others.
func (p *Pools) Outcome() (succeeded map[string]int, failures []error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return maps.Clone(p.succeeded), p.failures[:len(p.failures):len(p.failures)]
}

// AwaitWork returns once every driver has had two more requests succeed.
func (p *Pools) AwaitWork(t *testing.T) {
	t.Helper()
	before, _ := p.Outcome()
	Await(t, StartTime, "every driver to write", func() error {
		now, failures := p.Outcome()
		for driver := range before {
			if now[driver] < before[driver]+2 {
				return errors.Errorf("%s does not. The last errors were %v", driver, last(failures, 3))
			}
		}
		return nil
	})
}

// Stop ends the requests. The pools stay open until the test ends.
func (p *Pools) Stop() {
	p.stopped.Store(true)
	p.running.Wait()
}
