package proxysidecar

import (
	"context"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// haproxy is a client of HAProxy's runtime API. It reads HAProxy's state on every call, because HAProxy may have
// restarted. It judges commands by that state too, because the wording of their responses differs between versions.
type haproxy struct{ socket string }

// server is the state of one server in an HAProxy backend.
type server struct {
	address netip.Addr
	ready   bool
}

// apply sends the commands that bring HAProxy to the plan, and checks that they took effect.
func (h haproxy) apply(ctx context.Context, p plan) error {
	servers, err := h.servers(ctx)
	commands := p.commands(servers)
	if err != nil || len(commands) == 0 {
		return err
	}
	answer, err := h.send(ctx, strings.Join(commands, ";"))
	if err == nil {
		servers, err = h.servers(ctx)
	}
	if left := p.commands(servers); err == nil && len(left) > 0 {
		return errors.Errorf("%q has had no effect, and HAProxy answers %q", left[0], strings.TrimSpace(answer))
	}
	return err
}

// commands returns what takes the servers from their current state to the plan.
//
// Open sessions are closed only when writes move to another address. If the leader's agent merely falls silent, its
// server goes into maintenance, which holds new sessions and leaves the open ones alone. If the same agent comes
// back, nothing was lost. If another member takes over, the sessions with the old leader are closed.
func (p plan) commands(servers map[string]server) (commands []string) {
	point := func(name string, address netip.Addr) {
		switch is := servers[name]; {
		case !address.IsValid() && is.ready:
			commands = append(commands, "set server "+name+" state maint")
		case address.IsValid() && is.address != address:
			// Close the sessions before the address changes. If this is interrupted, the address still differs, and
			// the next attempt closes them.
			if name == protocol.ProxyWriter {
				commands = append(commands, "set server "+name+" state maint", "shutdown sessions server "+name)
			}
			commands = append(commands, "set server "+name+" addr "+address.String(), "set server "+name+" state ready")
		case address.IsValid() && !is.ready:
			commands = append(commands, "set server "+name+" state ready")
		}
	}
	point(protocol.ProxyWriter, p.writer)
	for ordinal, address := range p.readers {
		point(protocol.ProxyReader+strconv.Itoa(ordinal), address)
	}
	return commands
}

func (h haproxy) servers(ctx context.Context) (map[string]server, error) {
	const backendField, nameField, addressField, adminStateField, forcedMaintenance = 1, 3, 4, 6, 0x01
	answer, err := h.send(ctx, "show servers state")
	servers := map[string]server{}
	for line := range strings.Lines(answer) {
		if fields := strings.Fields(line); len(fields) > adminStateField && fields[0] != "#" {
			address, _ := netip.ParseAddr(fields[addressField]) // A server with no address differs from any planned one.
			state, err := strconv.Atoi(fields[adminStateField])
			servers[fields[backendField]+"/"+fields[nameField]] = server{address, err == nil && state&forcedMaintenance == 0}
		}
	}
	if _, isThere := servers[protocol.ProxyWriter]; err == nil && !isThere {
		err = errors.Errorf("HAProxy does not list the server %s: %.200q", protocol.ProxyWriter, answer)
	}
	return servers, err
}

func (h haproxy) send(ctx context.Context, line string) (string, error) {
	const limit, maxAnswerBytes = 5 * time.Second, 64 << 10
	connection, err := (&net.Dialer{Timeout: limit}).DialContext(ctx, "unix", h.socket)
	if err != nil {
		return "", errors.Wrap(err, "reaching HAProxy")
	}
	defer connection.Close()
	if err := connection.SetDeadline(time.Now().Add(limit)); err != nil {
		return "", errors.WithStack(err)
	}
	if _, err := io.WriteString(connection, line+"\n"); err != nil {
		return "", errors.Wrap(err, "writing to HAProxy")
	}
	answer, err := io.ReadAll(io.LimitReader(connection, maxAnswerBytes))
	return string(answer), errors.Wrap(err, "reading from HAProxy")
}
