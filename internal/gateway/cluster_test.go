package gateway_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/agent/gateways"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/gateway"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
	"risso.dev/mysql-operator/internal/sleep"
	"risso.dev/mysql-operator/internal/testkit"
)

const clusterName = protocol.Names("db")

// cluster is a gateway in front of the servers. Each member has the agent's real hub, and the test decides who leads.
type cluster struct {
	*servers
	*front
	t         *testing.T
	agentPort int

	lock     sync.Mutex
	agents   []*agent
	settings protocol.GatewaySettings
	leader   int
	term     uint64
}

type agent struct {
	hub     *gateways.Hub
	feed    *route.Feed
	server  *server
	http    *http.Server
	offline bool
	// readable is for a follower.
	readable bool
}

// front is one gateway.
type front struct {
	*gateway.Gateway
	writes, reads string
	tlsDir        string
}

func newCluster(t *testing.T, s *servers, edits ...func(*gateway.Limits)) *cluster {
	c := &cluster{servers: s, t: t, agentPort: testkit.FreePort(t), term: 1}
	c.settings = protocol.GatewaySettings{Enabled: true, HandoverGrace: waitTimeout}
	for ordinal, server := range []*server{s.pair, s.pair, s.other} {
		a, mux := &agent{feed: route.NewFeed(), server: server, readable: server == s.other}, http.NewServeMux()
		a.hub = gateways.New(a.feed, new(journal.Journal))
		a.hub.Handle(mux)
		a.http = &http.Server{Handler: mux, ReadHeaderTimeout: waitTimeout}
		listener := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", net.JoinHostPort(memberHost(ordinal), strconv.Itoa(c.agentPort))))(t)
		go func() { _ = a.http.Serve(listener) }()
		t.Cleanup(func() { _ = a.http.Close() })
		c.agents = append(c.agents, a)
	}
	go func() {
		for sleep.For(t.Context(), 20*time.Millisecond) == nil {
			c.change(func() {})
		}
	}()
	c.awaitCertificateAccounts(false)
	c.front = c.addGateway(edits...)
	return c
}

// change edits the cluster, and publishes each member's route.
func (c *cluster) change(edit func()) {
	c.lock.Lock()
	defer c.lock.Unlock()
	edit()
	for ordinal, a := range c.agents {
		r := protocol.Route{Namespace: "shop", Pod: clusterName.Pod(ordinal), Timeout: waitTimeout, Readable: a.readable && !a.offline}
		if ordinal == c.leader {
			r.Term, r.Writable, r.Readable = c.term, !a.offline, !a.offline
		}
		a.hub.Publish(r, &gateways.Server{Run: r.Pod, Context: c.t.Context(), Client: a.server.Client, Term: r.Term, Offline: a.offline}, c.settings)
	}
}

func (c *cluster) awaitCertificateAccounts(exist bool) {
	eventually(c.t, "the agents have looked at the accounts", func() bool {
		first := c.agents[0].feed.Latest().Gateway
		return first != nil && first.ClientCertificates == exist &&
			c.agents[1].feed.Latest().Gateway.ClientCertificates == exist && !c.agents[2].feed.Latest().Gateway.ClientCertificates
	})
}

func (c *cluster) addGateway(edits ...func(*gateway.Limits)) *front {
	t, f := c.t, &front{tlsDir: c.t.TempDir()}
	c.issueCertificate(f, "db-mysql-gateway")
	config := gateway.Config{Pod: "gateway", MysqlPort: uint16(c.port), TLSDir: f.tlsDir, Limits: gateway.LimitsFor(1<<30, 1024), Watcher: route.Watcher{
		Names: clusterName, Namespace: "shop", AgentPort: uint16(c.agentPort), Interval: 100 * time.Millisecond,
		LookUp: func(context.Context, string) ([]string, error) {
			return []string{memberHost(0), memberHost(1), memberHost(2)}, nil
		},
	}}
	for _, edit := range edits {
		edit(&config.Limits)
	}
	known := len(c.agents[0].hub.Hosts())
	f.Gateway = testkit.Must(gateway.Start(t.Context(), config))(t)
	for port, address := range map[members.Port]*string{members.Write: &f.writes, members.Read: &f.reads} {
		listener := testkit.Must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
		t.Cleanup(func() { _ = listener.Close() })
		*address = listener.Addr().String()
		go f.Serve(t.Context(), listener, port)
	}
	for _, a := range c.agents {
		eventually(t, "the gateway listens to each agent", func() bool { return len(a.hub.Hosts()) > known })
	}
	return f
}

func (c *cluster) issueCertificate(f *front, name string) {
	bundle, _, err := c.authority.RenewForServer(pki.Bundle{}, []string{name}, time.Now())
	testkit.Check(c.t, err)
	for file, content := range map[string][]byte{protocol.CertificateKey: bundle.Certificate, protocol.PrivateKeyKey: bundle.Key, protocol.AuthorityKey: bundle.Authorities} {
		testkit.Check(c.t, os.WriteFile(filepath.Join(f.tlsDir, file), content, 0o600))
	}
}

// tryPark asks once, as one turn of an agent's loop does.
func (c *cluster) tryPark(ordinal int) (parked bool) {
	c.change(func() {
		term := uint64(0)
		if ordinal == c.leader {
			term = c.term
		}
		parked = c.agents[ordinal].hub.Park(term, clusterName.Pod(ordinal))
	})
	return parked
}

func (c *cluster) park(ordinal int) {
	eventually(c.t, "the sessions are parked", func() bool { return c.tryPark(ordinal) })
}

// handOver is a planned change of leader.
func (c *cluster) handOver() {
	c.park(c.leader)
	c.crash()
}

// crash changes the leader with no warning.
func (c *cluster) crash() {
	c.goOffline(c.leader)
	c.elect()
}

// goOffline returns once the server has no client left.
func (c *cluster) goOffline(ordinal int) {
	sessions := c.agents[ordinal].server.Sessions
	testkit.Check(c.t, sessions.GoOffline(bounded(c.t)))
	c.change(func() { c.agents[ordinal].offline = true })
	testkit.Check(c.t, sessions.AwaitNoClients(bounded(c.t), waitTimeout))
	c.t.Cleanup(func() { testkit.Check(c.t, sessions.GoOnline(bounded(c.t))) })
}

func (c *cluster) elect() {
	testkit.Check(c.t, c.pair.Sessions.GoOnline(bounded(c.t)))
	c.change(func() { c.agents[c.leader].offline, c.leader, c.term = false, 1-c.leader, c.term+1 })
}

func (f *front) get(path string) string {
	recorder := httptest.NewRecorder()
	f.Probes().ServeHTTP(recorder, httptest.NewRequestWithContext(context.Background(), http.MethodGet, path, nil))
	return recorder.Body.String()
}

func (c *cluster) stats() protocol.GatewayStats {
	return testkit.Must(protocol.Decode[protocol.GatewayStats](c.get(protocol.StatsPath)))(c.t)
}

// metric adds up the series of this name that have this text among their labels.
func (c *cluster) metric(name, label string) (sum float64) {
	for line := range strings.Lines(c.get(protocol.MetricsPath)) {
		if strings.HasPrefix(line, name+"{") && strings.Contains(line, label) {
			sum += testkit.Must(strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64))(c.t)
		}
	}
	return sum
}

func (c *cluster) awaitPinned(pin protocol.Pin, sessions int) {
	c.t.Helper()
	eventually(c.t, "a session is pinned for "+string(pin), func() bool { return c.stats().Pinned[pin] == sessions })
}

func (c *cluster) awaitSessions(sessions int) {
	c.t.Helper()
	eventually(c.t, strconv.Itoa(sessions)+" sessions are open", func() bool { return c.stats().Sessions == sessions })
}
