// Command mysql-operator is Risso: the operator, the agent in each member's pod, the proxies' guide, the gateway, the Jobs and a version service.
package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"go.uber.org/zap/zapcore"

	"risso.dev/mysql-operator/internal/agent"
	"risso.dev/mysql-operator/internal/gateway"
	"risso.dev/mysql-operator/internal/job"
	"risso.dev/mysql-operator/internal/logs"
	"risso.dev/mysql-operator/internal/operator"
	"risso.dev/mysql-operator/internal/proxysidecar"
	"risso.dev/mysql-operator/internal/versionservice"
)

// gcPercent is below Go's 100, because these heaps are mostly caches and buffers that stay, with little garbage.
const gcPercent = 70

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	logs.Setup(logs.New(os.Stdout, zapcore.InfoLevel))
	root := &cobra.Command{
		Use:               "mysql-operator",
		Short:             "Risso runs MySQL clusters on Kubernetes",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(operator.Command(), agent.Command(), agent.InstallCommand(), proxysidecar.Command(), gateway.Command(),
		job.Command(), job.CheckCommand(), versionservice.Command())
	if err := root.Execute(); err != nil {
		logs.New(os.Stderr, zapcore.InfoLevel).Error(nil, err.Error())
		os.Exit(1)
	}
}
