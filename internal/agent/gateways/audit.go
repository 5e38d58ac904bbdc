package gateways

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// auditor answers a gateway's question which sessions hold locks or user variables. An ordinary account cannot see that,
// not even of its own session.
type auditor struct {
	server atomic.Pointer[Server]
	// turn lets one audit run at a time, however many are asked for.
	turn chan struct{}
}

func (a *auditor) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), auditTime)
	defer cancel()
	text, err := a.audit(ctx)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, text)
}

func (a *auditor) audit(ctx context.Context) (string, error) {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return "", errors.Wrap(ctx.Err(), "waiting for another audit")
	}
	server := a.server.Load()
	if server == nil {
		return "", errors.New("mysqld is not up")
	}
	audit, err := server.Client.Sessions.Audit(ctx)
	if err != nil {
		return "", err
	}
	audit.Run = server.Run
	return protocol.Encode(audit)
}
