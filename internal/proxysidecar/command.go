// Package proxysidecar runs beside each HAProxy, in the container and as the subcommand named "guide". It learns from
// the agents which member leads, and points HAProxy at the members through its runtime API.
//
// HAProxy's own health checks would find the members through DNS, which may return a replaced pod's old address for
// half a minute. A rollout hands the leadership to just such a pod.
//
// The sidecar watches the agents' routes (sidecar.go), works out where sessions should go (plan.go),
// and sends HAProxy the commands that make it so (haproxy.go).
package proxysidecar

import (
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// Command returns the subcommand that runs the sidecar.
func Command() *cobra.Command {
	var cluster string
	command := &cobra.Command{
		Use:   "guide --cluster=NAME",
		Short: "Tell the HAProxy in this pod where the members are",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			namespace := os.Getenv(protocol.PodNamespaceEnv)
			if cluster == "" || namespace == "" {
				return errors.Errorf("the guide needs --cluster and $%s", protocol.PodNamespaceEnv)
			}
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGTERM, syscall.SIGINT)
			defer stop()
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+strconv.Itoa(protocol.ProbePort))
			if err != nil {
				return errors.WithStack(err)
			}
			s := &sidecar{
				watcher: route.Watcher{
					Names: protocol.Names(cluster), Namespace: namespace, AgentPort: protocol.ProbePort, LookUp: net.DefaultResolver.LookupHost, Interval: time.Second,
				},
				haproxy: haproxy{protocol.ProxySocketPath},
			}
			go s.serveProbes(listener)
			s.run(ctx)
			return nil
		},
	}
	command.Flags().StringVar(&cluster, "cluster", "", "name of the MysqlCluster")
	return command
}
