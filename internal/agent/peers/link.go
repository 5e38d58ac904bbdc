package peers

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// link reads one peer's stream. The hub's lock guards its fields.
type link struct {
	Address
	stop context.CancelFunc

	status  *protocol.Status
	heard   time.Time
	refused bool
	// beat is the time in the peer's newest heartbeat, to be echoed. confirmed is when this member sent the newest
	// heartbeat that the peer has echoed.
	beat      int64
	confirmed time.Time
}

func (l *link) peer() election.Peer {
	return election.Peer{Pod: l.Pod, Status: l.status, Silence: time.Since(l.heard), Refused: l.refused, Unconfirmed: time.Since(l.confirmed)}
}

// relink returns a link to this address. It starts with what the old link, if any, knew of the peer.
func (h *Hub) relink(ctx context.Context, address Address, old *link) *link {
	ctx, stop := context.WithCancel(ctx)
	l := &link{Address: address, stop: stop, heard: time.Now()}
	if old != nil {
		l.status, l.heard, l.refused, l.confirmed = old.status, old.heard, old.refused, old.confirmed
	}
	if address.HostPort != "" {
		go h.keep(ctx, l)
	}
	return l
}

// keep reads the stream, and connects again whenever it ends.
func (h *Hub) keep(ctx context.Context, l *link) {
	const retryPause = 100 * time.Millisecond
	for closed := false; ctx.Err() == nil; {
		heard, err := h.read(ctx, l)
		// A pod that is torn down closes its stream, and then may have no network left to refuse a connection with. So any
		// failure to connect just after the peer closed its stream counts as a refused connection.
		if gone := !heard && (closed || errors.Is(err, syscall.ECONNREFUSED)); gone && ctx.Err() == nil {
			h.update(func() bool {
				was := l.refused
				l.refused = true
				return !was
			})
		}
		closed = heard && !errors.Is(err, errSilent)
		if !heard {
			_ = task.Sleep(ctx, retryPause) // the loop's condition checks the context
		}
	}
}

var errSilent = errors.New("the stream went silent")

// read follows one connection until it ends, and reports whether anything came.
func (h *Hub) read(ctx context.Context, l *link) (heard bool, err error) {
	credentials, timeout := h.settings()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// After a short break in the network, a new connection is quicker than TCP's growing pauses on the old one.
	watchdog := time.AfterFunc(timeout, func() { cancel(errSilent) })
	defer watchdog.Stop()
	transport := &http.Transport{
		TLSClientConfig:     credentials,
		DialContext:         (&net.Dialer{Timeout: max(timeout/8, 250*time.Millisecond)}).DialContext,
		TLSHandshakeTimeout: timeout,
		DisableKeepAlives:   true,
		DisableCompression:  true,
	}
	target := url.URL{Scheme: "https", Host: l.HostPort, Path: streamPath, RawQuery: url.Values{"for": {h.pod}, echoParameter: {"true"}}.Encode()}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return false, errors.WithStack(err)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false, errors.WithStack(err)
	}
	defer response.Body.Close()

	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, protocol.MaxMessageBytes)
	for lines.Scan() {
		if err := h.receive(l, lines.Text(), heard); err != nil {
			return heard, err
		}
		heard = true
		watchdog.Reset(timeout / 2)
	}
	return heard, errors.WithStack(context.Cause(ctx))
}

// receive takes a status or a heartbeat. A heartbeat counts only once a status has identified the peer on this connection.
func (h *Hub) receive(l *link, line string, identified bool) error {
	if beat, isBeat := parseHeartbeat(line); isBeat && identified {
		h.update(func() bool {
			l.heard, l.beat = time.Now(), beat.sent
			sent, isOurs := h.clock.time(beat.echo)
			if !isOurs || !sent.After(l.confirmed) {
				return false
			}
			// A leader may have closed for lack of this echo. Waking its loop lets it open again before its next probe.
			overdue := time.Since(l.confirmed) > h.electionTimeout*3/4
			l.confirmed = sent
			return overdue
		})
		return nil
	}
	status, err := protocol.Decode[protocol.Status](line)
	if err != nil {
		return err
	}
	if status.Pod != l.Pod {
		return errors.Errorf("%s now has the address of %s", status.Pod, l.Pod)
	}
	h.update(func() bool {
		l.status, l.heard, l.refused = &status, time.Now(), false
		return true
	})
	return nil
}

// update changes a link under the lock, and calls changed if that is news.
func (h *Hub) update(change func() (isNews bool)) {
	h.lock.Lock()
	isNews := change()
	h.lock.Unlock()
	if isNews {
		h.changed()
	}
}
