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
		ErrorLog: log.New(io.Discard, "", 0), // every port scan would be logged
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

func (h *Hub) stream(w http.ResponseWriter, request *http.Request) {
	reader, control := request.URL.Query().Get("for"), http.NewResponseController(w)
	var sent *protocol.Status
	for {
		h.lock.Lock()
		status, published, timeout := h.status, h.published, h.electionTimeout
		h.lock.Unlock()
		if status != nil {
			var line string
			var err error
			if status != sent {
				if line, err = protocol.Encode(forReader(*status, reader)); err != nil {
					return
				}
			}
			sent = status
			if control.SetWriteDeadline(time.Now().Add(timeout)) != nil {
				return
			}
			if _, err := io.WriteString(w, line+"\n"); err != nil || control.Flush() != nil {
				return
			}
		}
		select {
		case <-request.Context().Done():
			return
		case <-published:
		case <-time.After(untilBeat(time.Now(), timeout/8)):
		}
	}
}

// untilBeat puts the heartbeats of all streams and members at the same instants. Waking up is most of what an idle
// agent costs, and this way it wakes once for those that it sends and those that it gets.
func untilBeat(now time.Time, interval time.Duration) time.Duration {
	return now.Truncate(interval).Add(interval).Sub(now)
}

// forReader leaves out the other members' grants.
func forReader(status protocol.Status, pod string) protocol.Status {
	if status.Server == nil || status.Server.Leading == nil {
		return status
	}
	server, leading := *status.Server, *status.Server.Leading
	leading.Grants = slices.DeleteFunc(slices.Clone(leading.Grants), func(grant protocol.Grant) bool { return grant.Voter.Pod != pod })
	server.Leading, status.Server = &leading, &server
	return status
}
