package plugin

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// statsTimeout keeps an unreachable pod from delaying the status.
const statsTimeout = 3 * time.Second

// statsOf asks the agents or the gateways in these pods for their stats, all at once.
//
// The API server's proxy is the cheaper way, but it dials the pod from an address that no NetworkPolicy can name in
// advance. A tunnel ends inside the pod, where no policy applies.
func statsOf[Stats protocol.Stats | protocol.GatewayStats](ctx context.Context, t *target, pods []string) ([]Stats, []error) {
	ctx, cancel := context.WithTimeout(ctx, statsTimeout)
	defer cancel()
	get := t.conn.statsByProxy
	if t.cluster.Spec.NetworkPolicy.Enabled {
		get = t.conn.statsByTunnel
	}
	stats, errs := make([]Stats, len(pods)), make([]error, len(pods))
	var requests sync.WaitGroup
	for i, pod := range pods {
		requests.Go(func() {
			text, err := get(ctx, pod)
			if err == nil {
				stats[i], err = protocol.Decode[Stats](text)
			}
			errs[i] = err
		})
	}
	requests.Wait()
	return stats, errs
}

func (c *connection) statsByProxy(ctx context.Context, pod string) (string, error) {
	body, err := c.core.Pods(c.namespace).ProxyGet("http", pod, strconv.Itoa(protocol.ProbePort), protocol.StatsPath, nil).Stream(ctx)
	if err != nil {
		return "", errors.WithStack(err)
	}
	defer body.Close()
	return readStats(body)
}

func (c *connection) statsByTunnel(ctx context.Context, pod string) (string, error) {
	// The tunnel would log each member that is down, which the status says in better words.
	address, closeTunnel, err := c.forward(logr.NewContext(ctx, logr.Discard()), pod, protocol.ProbePort)
	if err != nil {
		return "", err
	}
	defer closeTunnel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+protocol.StatsPath, nil)
	if err != nil {
		return "", errors.WithStack(err)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", errors.WithStack(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", errors.Errorf("its agent answered %s", response.Status)
	}
	return readStats(response.Body)
}

func readStats(body io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(body, protocol.MaxMessageBytes))
	return string(text), errors.WithStack(err)
}
