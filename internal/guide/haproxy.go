package guide

import (
	"context"
	"io"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// haproxy is its runtime API.
type haproxy struct{ socket string }

// apply says everything each time, because HAProxy may have started again. A command that changes nothing does nothing.
func (h haproxy) apply(ctx context.Context, p plan) error {
	if p.writer.IsValid() {
		// HAProxy itself knows where the open sessions went, also after a restart of this process.
		answer, err := h.send(ctx, "set server "+protocol.ProxyWriter+" addr "+p.writer.String())
		if err == nil && !strings.Contains(answer, unchanged) {
			_, err = h.send(ctx, "shutdown sessions server "+protocol.ProxyWriter)
		}
		if err != nil {
			return err
		}
	}
	commands := point(protocol.ProxyWriter, p.writer)
	for ordinal, address := range p.readers {
		commands = append(commands, point(protocol.ProxyReader+strconv.Itoa(ordinal), address)...)
	}
	_, err := h.send(ctx, commands...)
	return err
}

// point leaves the sessions that are open alone.
func point(server string, address netip.Addr) []string {
	if !address.IsValid() {
		return []string{"set server " + server + " state maint"}
	}
	return []string{"set server " + server + " addr " + address.String(), "set server " + server + " state ready"}
}

const unchanged = "no need to change"

// success is every line that these commands answer with when they work.
var success = regexp.MustCompile(`(?m)^(IP changed from|` + unchanged + `).*$`)

func (h haproxy) send(ctx context.Context, commands ...string) (string, error) {
	const limit, maxAnswerBytes = 5 * time.Second, 16 << 10
	connection, err := (&net.Dialer{Timeout: limit}).DialContext(ctx, "unix", h.socket)
	if err != nil {
		return "", errors.Wrap(err, "reaching HAProxy")
	}
	defer connection.Close()
	if err := connection.SetDeadline(time.Now().Add(limit)); err != nil {
		return "", errors.WithStack(err)
	}
	if _, err := io.WriteString(connection, strings.Join(commands, ";")+"\n"); err != nil {
		return "", errors.Wrap(err, "writing to HAProxy")
	}
	answer, err := io.ReadAll(io.LimitReader(connection, maxAnswerBytes))
	if complaint := strings.TrimSpace(success.ReplaceAllString(string(answer), "")); err == nil && complaint != "" {
		return "", errors.Errorf("HAProxy answers %q", complaint)
	}
	return string(answer), errors.Wrap(err, "reading from HAProxy")
}
