// Command kubectl-mysql is Risso's kubectl plugin. On PATH, it runs as `kubectl mysql`.
package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // This registers the same authentication providers that kubectl has.

	"risso.dev/mysql-operator/internal/plugin"
)

func main() {
	command := plugin.Command(genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr})
	// To complete a plugin's arguments, kubectl runs kubectl_complete-mysql, which is a link to this program.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		command.SetArgs(append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command.ExecuteContext(ctx)
	stop()
	os.Exit(plugin.ExitCode(err))
}
