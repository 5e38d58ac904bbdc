package peers

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Publish sends the status to every peer, if it is new.
func (h *Hub) Publish(status protocol.Status) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.status != nil && reflect.DeepEqual(*h.status, status) {
		return
	}
	h.status = &status
	close(h.published)
	h.published = make(chan struct{})
}

// Serve streams the status to the peers until the context ends.
func (h *Hub) Serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+streamPath, h.stream)
	server := &http.Server{
		Handler: routes, ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 4 << 10,
		ErrorLog: log.New(io.Discard, "", 0), // otherwise every port scan would be logged
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(tls.NewListener(listener, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		credentials, _ := h.settings()
		return credentials, nil
	}}))
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return errors.Wrap(err, "serving the peers")
}

// stream sends one peer each new status, and a heartbeat eight times in each election timeout. It sends nothing before
// the first status, which tells the reader whose stream this is.
func (h *Hub) stream(w http.ResponseWriter, request *http.Request) {
	reader, echoes := request.URL.Query().Get("for"), request.URL.Query().Has(echoParameter)
	var sent *protocol.Status
	for nextBeat := time.Now(); ; {
		h.lock.Lock()
		status, published, timeout := h.status, h.published, h.electionTimeout
		beat := heartbeat{sent: h.clock.now()}
		if back := h.links[reader]; back != nil {
			beat.echo = back.beat
		}
		h.lock.Unlock()

		var lines string
		if status != sent {
			line, err := protocol.Encode(forReader(*status, reader))
			if err != nil {
				return
			}
			lines, sent = line+"\n", status
		}
		if now := time.Now(); !now.Before(nextBeat) {
			nextBeat = now.Add(untilBeat(now, timeout/8))
			if echoes {
				lines += beat.String()
			}
			lines += "\n"
		}
		if sent != nil {
			if err := send(w, lines, timeout); err != nil {
				return
			}
		}
		select {
		case <-request.Context().Done():
			return
		case <-published:
		case <-time.After(time.Until(nextBeat)):
		}
	}
}

func send(w http.ResponseWriter, lines string, timeout time.Duration) error {
	control := http.NewResponseController(w)
	if err := control.SetWriteDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	if _, err := io.WriteString(w, lines); err != nil {
		return err
	}
	return control.Flush()
}

// untilBeat puts the heartbeats of all streams and members at the same instants. Waking up is most of what an idle
// agent costs, and this way it wakes once for those that it sends and those that it gets.
func untilBeat(now time.Time, interval time.Duration) time.Duration {
	return now.Truncate(interval).Add(interval).Sub(now)
}

// forReader leaves out the other members' replication credentials, which hold their passwords.
func forReader(status protocol.Status, pod string) protocol.Status {
	if status.Server == nil || status.Server.Leading == nil {
		return status
	}
	server, leading := *status.Server, *status.Server.Leading
	leading.Credentials = slices.DeleteFunc(slices.Clone(leading.Credentials), func(credential protocol.ReplicationCredential) bool {
		return credential.Voter.Pod != pod
	})
	server.Leading, status.Server = &leading, &server
	return status
}
