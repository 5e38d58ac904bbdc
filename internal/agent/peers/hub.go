// Package peers keeps the agents' streams to each other, over mutual TLS. Each agent reads every other's status.
package peers

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"sync"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

const streamPath = "/v1/status"

// Hub is one member's end of all streams.
type Hub struct {
	pod string
	// serverName is what the cluster's certificate is valid for.
	serverName string
	changed    func()
	clock      clock

	lock            sync.Mutex
	credentials     *tls.Config
	electionTimeout time.Duration
	status          *protocol.Status
	// published is closed, and replaced, when the status changes.
	published chan struct{}
	links     map[string]*link
}

// New returns a hub that calls changed whenever a peer says something new, or is found gone.
func New(pod, serverName string, changed func()) *Hub {
	return &Hub{pod: pod, serverName: serverName, changed: changed, clock: newClock(), published: make(chan struct{}), links: map[string]*link{}}
}

// SetCredentials takes the cluster's certificate, key and authorities as PEM, for connections from now on.
// It must have succeeded before Serve or Peers is called.
func (h *Hub) SetCredentials(certificate, key, authorities []byte) error {
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return errors.Wrap(err, "reading the cluster's certificate")
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(authorities) {
		return errors.New("the cluster's ca.crt holds no certificate")
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	h.credentials = &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{pair},
		RootCAs: pool, ServerName: h.serverName,
		ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert,
	}
	return nil
}

// SetElectionTimeout sets the interval of the heartbeats, and the timeouts of the streams. It must be called before Serve or Peers.
func (h *Hub) SetElectionTimeout(timeout time.Duration) {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.electionTimeout = timeout
}

// Address is where a peer's agent listens. HostPort is empty if that is not known.
type Address struct{ Pod, HostPort string }

// Peers returns what is known of these members, and from now on keeps a stream to just them, until the context ends.
func (h *Hub) Peers(ctx context.Context, addresses []Address) []election.Peer {
	h.lock.Lock()
	defer h.lock.Unlock()
	kept := make(map[string]*link, len(addresses))
	peers := make([]election.Peer, len(addresses))
	for i, address := range addresses {
		current := h.links[address.Pod]
		// A link is kept when its pod loses its address, because a pod that was force-deleted may still run.
		if current == nil || address.HostPort != "" && address.HostPort != current.HostPort {
			current = h.relink(ctx, address, current)
		}
		kept[address.Pod] = current
		peers[i] = current.peer()
	}
	for pod, old := range h.links {
		if kept[pod] != old {
			old.stop()
		}
	}
	h.links = kept
	return peers
}

// Refresh returns what is known now of these peers, and changes no stream.
func (h *Hub) Refresh(known []election.Peer) []election.Peer {
	h.lock.Lock()
	defer h.lock.Unlock()
	var peers []election.Peer
	for _, peer := range known {
		if current := h.links[peer.Pod]; current != nil {
			peers = append(peers, current.peer())
		}
	}
	return peers
}

func (h *Hub) settings() (*tls.Config, time.Duration) {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.credentials, h.electionTimeout
}
