// Package operator is the `operator` subcommand: its flags, its logging and its process.
package operator

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/util/validation"

	"risso.dev/mysql-operator/controllers"
	"risso.dev/mysql-operator/internal/pipeline/validate"
	"risso.dev/mysql-operator/internal/versionservice"
)

const (
	defaultMysqlImage     = "percona/percona-server:8.4.10-10.1"
	defaultExporterImage  = "prom/mysqld-exporter:v0.17.2"
	defaultProxyImage     = "percona/haproxy:2.8.18-1"
	defaultVersionService = "https://check.percona.com"
)

var logLevels = map[string]zapcore.Level{
	"debug": zapcore.DebugLevel, "info": zapcore.InfoLevel, "warn": zapcore.WarnLevel, "error": zapcore.ErrorLevel,
}

type flags struct {
	controllers.Options

	kubeconfig     string
	leaderElect    bool
	metricsAddress string
	probeAddress   string
	concurrency    int
	logLevel       string
}

// Command returns the subcommand that runs the operator.
func Command() *cobra.Command {
	var f flags
	command := &cobra.Command{
		Use:   "operator",
		Short: "Turn MysqlCluster objects into running clusters",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := f.validate(); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return run(ctx, f)
		},
	}
	set := command.Flags()
	set.StringVar(&f.Defaults.AgentImage, "agent-image", "", "image that supplies the agent, normally the operator's own (required)")
	set.StringVar(&f.Defaults.MysqlImage, "mysql-image", defaultMysqlImage, "MySQL image for a new cluster that does not name one")
	set.StringVar(&f.Defaults.ExporterImage, "exporter-image", defaultExporterImage, "mysqld_exporter's image, unless a cluster names one")
	set.StringVar(&f.Defaults.ProxyImage, "haproxy-image", defaultProxyImage, "HAProxy's image, unless a cluster names one")
	set.StringVar(&f.Defaults.ImageRegistry, "image-registry", "", "prefix for images that name no registry, unless a cluster has its own")
	set.StringVar(&f.Defaults.VersionService, "version-service-endpoint", defaultVersionService, "version service for a cluster that does not name one")
	set.IntVar(&f.MaxConcurrentUpgrades, "max-concurrent-upgrades", 5, "how many clusters the version check may upgrade at once")
	set.StringVar(&f.Namespace, "namespace", "", "the only namespace to watch; empty for all")
	set.BoolVar(&f.WatchNodes, "watch-nodes", true, "move a leader off a cordoned node; needs the right to watch nodes")
	set.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig file; by default $KUBECONFIG, ~/.kube/config or the pod's service account")
	set.BoolVar(&f.leaderElect, "leader-elect", false, "work only while holding a Lease in the operator's namespace")
	set.StringVar(&f.metricsAddress, "metrics-bind-address", ":8080", "address of /metrics; 0 for none")
	set.StringVar(&f.probeAddress, "health-probe-bind-address", ":8081", "address of /healthz and /readyz; 0 for none")
	set.IntVar(&f.concurrency, "max-concurrent-reconciles", 8, "how many clusters are reconciled at once")
	set.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	return command
}

// validate returns an error that names the first invalid flag.
func (f flags) validate() error {
	if f.Defaults.AgentImage == "" {
		return errors.New("--agent-image is required")
	}
	images := map[string]string{
		"--agent-image": f.Defaults.AgentImage, "--mysql-image": f.Defaults.MysqlImage,
		"--exporter-image": f.Defaults.ExporterImage, "--haproxy-image": f.Defaults.ProxyImage,
	}
	if registry := f.Defaults.ImageRegistry; registry != "" {
		images["--image-registry"] = strings.TrimSuffix(registry, "/") + "/mysql"
	}
	for flag, image := range images {
		if !validate.IsImageName(image) {
			return errors.Errorf("%s: %q is not the name of an image", flag, image)
		}
	}
	if f.Namespace != "" && len(validation.IsDNS1123Label(f.Namespace)) > 0 {
		return errors.Errorf("--namespace: %q is not the name of one namespace", f.Namespace)
	}
	if err := versionservice.CheckEndpoint(f.Defaults.VersionService); err != nil {
		return errors.Wrap(err, "--version-service-endpoint")
	}
	if f.MaxConcurrentUpgrades < 1 {
		return errors.New("--max-concurrent-upgrades must be at least 1")
	}
	if f.concurrency < 1 {
		return errors.New("--max-concurrent-reconciles must be at least 1")
	}
	if _, isKnown := logLevels[f.logLevel]; !isKnown {
		return errors.Errorf("--log-level must be debug, info, warn or error, not %q", f.logLevel)
	}
	return nil
}
