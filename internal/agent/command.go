package agent

import (
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"risso.dev/mysql-operator/internal/agent/exporter"
	"risso.dev/mysql-operator/internal/protocol"
)

// Command returns the subcommand that is each member's first process.
func Command() *cobra.Command {
	var cluster, pool string
	command := &cobra.Command{
		Use:   "agent --cluster=NAME",
		Short: "Run one member of a cluster, in its pod",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			pod, namespace, ip := os.Getenv(protocol.PodNameEnv), os.Getenv(protocol.PodNamespaceEnv), os.Getenv(protocol.PodIPEnv)
			if cluster == "" || pod == "" || namespace == "" || ip == "" {
				return errors.Errorf("the agent needs --cluster, $%s, $%s and $%s", protocol.PodNameEnv, protocol.PodNamespaceEnv, protocol.PodIPEnv)
			}
			syscall.Umask(0o007) // the group may use the volume's files, in case the pod's UID changes
			config, err := rest.InClusterConfig()
			if err != nil {
				return errors.Wrap(err, "finding the API server")
			}
			stop, release := signal.NotifyContext(command.Context(), syscall.SIGTERM, syscall.SIGINT)
			defer release()
			a := newAgent(stop, identity{names: protocol.Names(cluster), namespace: namespace, pod: pod, ip: ip, pool: pool})
			return a.run(command.Context(), config)
		},
	}
	command.Flags().StringVar(&cluster, "cluster", "", "name of the MysqlCluster")
	command.Flags().StringVar(&pool, "pool", "", "name of the pool, if the member is a read replica")
	return command
}

// InstallCommand returns the subcommand with which an init container brings the agent into any MySQL image.
func InstallCommand() *cobra.Command {
	var exporterDir string
	command := &cobra.Command{
		Use:   "install DIR",
		Short: "Copy this program into a directory",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if exporterDir != "" {
				if err := exporter.WriteConfig(exporterDir); err != nil {
					return err
				}
			}
			return errors.Wrap(install(filepath.Join(args[0], filepath.Base(protocol.AgentPath))), "installing the agent")
		},
	}
	command.Flags().StringVar(&exporterDir, "exporter-dir", "", "directory in which to write mysqld_exporter's option file")
	return command
}

func install(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	from, err := os.Open(self)
	if err != nil {
		return err
	}
	defer from.Close()
	// The copy gets another name first, because an init container can run again while the old copy is in use.
	to, err := os.OpenFile(path+".new", os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	defer to.Close()
	if _, err := io.Copy(to, from); err != nil {
		return err
	}
	if err := to.Close(); err != nil {
		return err
	}
	return os.Rename(to.Name(), path)
}
