package peers

import (
	"context"
	"net"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
)

const serverName = "db-mysql"

func newBundle(t *testing.T) pki.Bundle {
	authority, err := pki.RenewAuthority(nil, nil, "db", time.Now())
	if err != nil {
		t.Fatal(err)
	}
	bundle, _, err := authority.Renew(pki.Bundle{}, []string{serverName}, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

func newHub(t *testing.T, pod string, bundle pki.Bundle) *Hub {
	hub := New(pod, serverName, func() {})
	hub.SetElectionTimeout(10 * time.Second)
	if err := hub.SetCredentials(bundle.Certificate, bundle.Key, bundle.Authorities); err != nil {
		t.Fatal(err)
	}
	return hub
}

// serveLeader publishes a leader with two replication credentials until stop is called.
func serveLeader(t *testing.T, bundle pki.Bundle) (hub *Hub, address string, stop func()) {
	hub = newHub(t, "a", bundle)
	hub.Publish(protocol.Status{Pod: "a", Server: &protocol.Server{Leading: &protocol.Leading{Credentials: []protocol.ReplicationCredential{
		{Voter: protocol.Voter{Pod: "b"}, Password: "for b"}, {Voter: protocol.Voter{Pod: "c"}, Password: "for c"},
	}}}})
	address, stop = serve(t, hub)
	return hub, address, stop
}

func serve(t *testing.T, hub *Hub) (address string, stop func()) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() { _ = hub.Serve(ctx, listener) }()
	return listener.Addr().String(), stop
}

func await(t *testing.T, hub *Hub, address Address, what string, holds func(election.Peer) bool) election.Peer {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if peer := hub.Peers(t.Context(), []Address{address})[0]; holds(peer) {
			return peer
		}
	}
	t.Fatalf("gave up waiting until %s", what)
	return election.Peer{}
}

func TestAPeerSeesItsOwnCredentialEachChangeAndTheEnd(t *testing.T) {
	bundle := newBundle(t)
	leader, hostPort, stop := serveLeader(t, bundle)
	reader, address := newHub(t, "b", bundle), Address{"a", hostPort}

	peer := await(t, reader, address, "a status comes", func(p election.Peer) bool { return p.Status != nil })
	if credentials := peer.Status.Server.Leading.Credentials; len(credentials) != 1 || credentials[0].Password != "for b" || peer.Refused {
		t.Fatalf("b was sent %+v", credentials)
	}
	leader.Publish(protocol.Status{Pod: "a", Stopping: true})
	await(t, reader, Address{Pod: "a"}, "a change comes, although the pod has been deleted", func(p election.Peer) bool { return p.Status.Stopping })
	stop()
	await(t, reader, address, "the end is seen", func(p election.Peer) bool { return p.Refused })
}

func TestStrangersAreNotHeard(t *testing.T) {
	bundle, other := newBundle(t), newBundle(t)
	_, hostPort, _ := serveLeader(t, bundle)
	for name, test := range map[string]struct {
		bundle pki.Bundle
		pod    string
	}{
		"a reader of another cluster":        {pki.Bundle{Certificate: other.Certificate, Key: other.Key, Authorities: bundle.Authorities}, "a"},
		"a server of another cluster":        {pki.Bundle{Certificate: bundle.Certificate, Key: bundle.Key, Authorities: other.Authorities}, "a"},
		"another member at a former address": {bundle, "c"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			l := &link{Address: Address{test.pod, hostPort}}
			if heard, err := newHub(t, "b", test.bundle).read(ctx, l); heard || err == nil || l.status != nil {
				t.Errorf("heard %+v, with the error %v", l.status, err)
			}
		})
	}
}

func TestOnlyAPeerThatHearsConfirms(t *testing.T) {
	const timeout = 500 * time.Millisecond
	bundle := newBundle(t)
	a, atA, _ := serveLeader(t, bundle)
	b := newHub(t, "b", bundle)
	atB, _ := serve(t, b)
	b.Publish(protocol.Status{Pod: "b"})
	a.SetElectionTimeout(timeout)
	b.SetElectionTimeout(timeout)

	heard := await(t, a, Address{"b", atB}, "a hears b", func(p election.Peer) bool { return p.Status != nil })
	if heard.Unconfirmed < time.Hour {
		t.Fatalf("b has not heard a, and confirmed it %s ago", heard.Unconfirmed)
	}
	began := time.Now()
	b.Peers(t.Context(), []Address{{"a", atA}})
	await(t, a, Address{"b", atB}, "b echoes a", func(p election.Peer) bool { return p.Unconfirmed <= time.Since(began) })
	b.Peers(t.Context(), nil)
	await(t, a, Address{"b", atB}, "the echo ages while b is still heard", func(p election.Peer) bool {
		return p.Unconfirmed > timeout && p.Silence < p.Unconfirmed/2
	})
}

func TestAnEchoOfAnEarlierAgentIsNoConfirmation(t *testing.T) {
	if _, isOwn := newClock().time(newClock().now()); isOwn {
		t.Error("a clock took another's reading for its own")
	}
}
