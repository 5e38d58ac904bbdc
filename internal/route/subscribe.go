package route

import (
	"bufio"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	firstLineTimeout = 2 * time.Second
	maxLineBytes     = 4 << 10
)

// subscribe calls handle with each route that the agent at this address sends. It returns an error when the agent
// falls silent, the stream ends, handle fails or the context ends.
func subscribe(ctx context.Context, hostPort string, query url.Values, handle func(protocol.Route) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(firstLineTimeout, cancel)
	defer silence.Stop()
	target := url.URL{Scheme: "http", Host: hostPort, Path: protocol.RoutePath, RawQuery: query.Encode()}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return errors.WithStack(err)
	}
	// A bare transport follows no redirects, and ignores HTTP_PROXY.
	response, err := (&http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: maxLineBytes}).RoundTrip(request)
	if err != nil {
		return errors.WithStack(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.Errorf("it answers %s", response.Status)
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		route, err := protocol.Decode[protocol.Route](lines.Text())
		if err != nil {
			return err
		}
		silence.Reset(route.Timeout)
		if err := handle(route); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return errors.New("it has fallen silent")
	}
	return errors.Errorf("its stream has ended (%v)", lines.Err())
}
