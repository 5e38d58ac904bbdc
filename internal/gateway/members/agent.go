package members

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

const agentTimeout = 2 * time.Second

// agent calls one member's agent.
type agent struct {
	transport *http.Transport
	hostPort  string
	gateway   string
}

func (a agent) call(ctx context.Context, method, path string, query url.Values) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, agentTimeout)
	defer cancel()
	target := url.URL{Scheme: "http", Host: a.hostPort, Path: path, RawQuery: query.Encode()}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
	if err != nil {
		return "", errors.WithStack(err)
	}
	response, err := a.transport.RoundTrip(request)
	if err != nil {
		return "", errors.WithStack(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, protocol.MaxMessageBytes+1))
	if response.StatusCode != http.StatusOK {
		return "", errors.Errorf("the agent answers %s: %.200s", response.Status, strings.TrimSpace(string(body)))
	}
	return string(body), errors.WithStack(err)
}

func (a agent) audit(ctx context.Context) (protocol.Audit, error) {
	body, err := a.call(ctx, http.MethodGet, protocol.AuditPath, nil)
	if err != nil {
		return protocol.Audit{}, err
	}
	return protocol.Decode[protocol.Audit](body)
}

func (a agent) checkIn(ctx context.Context, parked uint64) error {
	query := url.Values{protocol.GatewayParameter: {a.gateway}, protocol.ParkedParameter: {strconv.FormatUint(parked, 10)}}
	_, err := a.call(ctx, http.MethodPost, protocol.CheckInPath, query)
	return err
}
