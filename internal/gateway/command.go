package gateway

import (
	"context"
	"log/slog"
	"math"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// gcPercent is low, because the sessions stay and their statements leave little garbage.
const gcPercent = 35

// Command returns the subcommand that runs a gateway.
func Command() *cobra.Command {
	var cluster string
	command := &cobra.Command{
		Use:   "gateway --cluster=NAME",
		Short: "Keep clients' sessions open while the leader changes",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			namespace := os.Getenv(protocol.PodNamespaceEnv)
			memory, err := strconv.ParseInt(os.Getenv(protocol.GatewayMemoryEnv), 10, 64)
			if cluster == "" || namespace == "" || err != nil {
				return errors.Errorf("the gateway needs --cluster, $%s, and a number of bytes in $%s", protocol.PodNamespaceEnv, protocol.GatewayMemoryEnv)
			}
			var files syscall.Rlimit
			if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
				return errors.Wrap(err, "reading the limit of open files")
			}
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			// Near the container's limit, collecting more often is better than being killed.
			debug.SetMemoryLimit(memory / 10 * 8)
			return run(command.Context(), Config{
				Pod: os.Getenv(protocol.PodNameEnv), MysqlPort: protocol.MysqlPort, TLSDir: protocol.GatewayTLSDir,
				Limits: LimitsFor(memory, int64(min(files.Cur, math.MaxInt32))),
				Watcher: route.Watcher{
					Names: protocol.Names(cluster), Namespace: namespace, AgentPort: protocol.ProbePort, LookUp: net.DefaultResolver.LookupHost, Interval: time.Second,
				},
			})
		},
	}
	command.Flags().StringVar(&cluster, "cluster", "", "name of the MysqlCluster")
	return command
}

// run serves until the pod is told to stop, and then drains. It follows the agents to the end, because a handover may
// come meanwhile.
func run(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopping, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	g, err := Start(ctx, config)
	if err != nil {
		return err
	}
	for port, number := range map[members.Port]int{members.Write: protocol.MysqlPort, members.Read: protocol.ProxyReadPort} {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{Port: number})
		if err != nil {
			return errors.WithStack(err)
		}
		context.AfterFunc(stopping, func() { _ = listener.Close() })
		go g.Serve(ctx, listener, port)
	}
	const timeout = 10 * time.Second
	probes := &http.Server{Addr: ":" + strconv.Itoa(protocol.ProbePort), Handler: g.Probes(), ReadTimeout: timeout, WriteTimeout: timeout, MaxHeaderBytes: 4 << 10}
	failed := make(chan error, 1)
	go func() { failed <- probes.ListenAndServe() }()

	select {
	case err := <-failed:
		return errors.Wrap(err, "serving the probes")
	case <-stopping.Done():
	}
	slog.Info("draining", "sessions", len(g.all()))
	g.Drain(ctx, protocol.GatewayDrainTime)
	return nil
}
