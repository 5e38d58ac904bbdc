package standby

import (
	"context"
	"io"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/upstream"
)

// tunnel leads from protocol.SourcePort to the source, which the machine that runs the plugin may have no route to. It adds
// no credentials, and it is on loopback, so it gives only what a port-forward or a container in this pod could have anyway.
type tunnel struct{ to atomic.Pointer[string] }

// openTunnel points the tunnel at the server, which is nil for an archive.
func (f *Follower) openTunnel(ctx context.Context, server *protocol.SourceServer) error {
	if server == nil {
		return nil
	}
	if f.tunnel != nil {
		f.tunnel.to.Store(new(server.Address()))
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(protocol.SourcePort)))
	if err != nil {
		return errors.Wrap(err, "listening for the plugin")
	}
	f.tunnel = &tunnel{}
	f.tunnel.to.Store(new(server.Address()))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go f.tunnel.serve(ctx, listener)
	return nil
}

func (t *tunnel) serve(ctx context.Context, listener net.Listener) {
	for ctx.Err() == nil {
		if client, err := listener.Accept(); err == nil {
			go t.join(ctx, client)
		} else {
			time.Sleep(time.Second)
		}
	}
}

// join reports no error, since the plugin sees its connection close.
func (t *tunnel) join(ctx context.Context, client net.Conn) {
	defer client.Close()
	source, err := (&net.Dialer{Timeout: upstream.CallTimeout}).DialContext(ctx, "tcp", *t.to.Load())
	if err != nil {
		return
	}
	go func() {
		defer source.Close()
		_, _ = io.Copy(source, client)
	}()
	_, _ = io.Copy(client, source)
}
