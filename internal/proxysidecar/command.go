// Package guide runs beside each HAProxy. It asks the agents who leads, and tells HAProxy through its runtime API.
//
// HAProxy's own checks would need the members' names from DNS, which may give a replaced pod's old address for half a
// minute. A rollout hands over to just such a pod.
package proxysidecar

import (
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/internal/protocol"
)

// Command returns the subcommand that guides the HAProxy in its pod.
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
			slog.SetDefault(slog.New(slog.NewTextHandler(os.Stdout, nil)))
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGTERM, syscall.SIGINT)
			defer stop()
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+strconv.Itoa(protocol.ProbePort))
			if err != nil {
				return errors.WithStack(err)
			}
			s := &sidecar{
				names: protocol.Names(cluster), namespace: namespace, agentPort: protocol.ProbePort,
				lookUp: net.DefaultResolver.LookupHost, haproxy: haproxy{protocol.ProxySocketPath}, interval: time.Second,
			}
			go s.serveProbes(listener)
			s.run(ctx)
			return nil
		},
	}
	command.Flags().StringVar(&cluster, "cluster", "", "name of the MysqlCluster")
	return command
}
