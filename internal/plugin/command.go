// Package plugin is `kubectl mysql`. It does only what a person could with kubectl.
package plugin

import (
	"os/exec"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

// plugin is what every verb has.
type plugin struct {
	genericiooptions.IOStreams
	kubeconfig *genericclioptions.ConfigFlags
	format     format
}

// Command returns the plugin.
func Command(streams genericiooptions.IOStreams) *cobra.Command {
	p := &plugin{IOStreams: streams, kubeconfig: genericclioptions.NewConfigFlags(true)}
	root := &cobra.Command{
		Use:   "kubectl-mysql",
		Short: "Look after Risso's MySQL clusters",
		Long: "Look after Risso's MySQL clusters.\n\n" +
			"Where CLUSTER is in brackets, it may be left out if the namespace has only one.",
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl mysql"},
		SilenceUsage: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	p.kubeconfig.AddFlags(root.PersistentFlags())
	root.PersistentFlags().VarP(&p.format, "output", "o", "print the result as json or yaml")
	completeFlag(root, "output", cobra.FixedCompletions([]string{string(asJSON), string(asYAML)}, cobra.ShellCompDirectiveNoFileComp))
	completeFlag(root, "namespace", p.completeNamespaces)
	completeFlag(root, "context", p.completeContexts)
	root.AddCommand(
		p.statusCommand(), p.connectCommand(), p.credentialsCommand(), p.switchoverCommand(), p.restartCommand(), p.rebuildCommand(),
		p.forceLeaderCommand(), p.backupCommand(), p.upgradeCommand(), p.pauseCommand(), p.resumeCommand(), p.reportCommand(),
		p.checkCommand(),
	)
	return root
}

// ExitCode returns the code for what Command returned. That of a MySQL client is passed on.
func ExitCode(err error) int {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit) && exit.ExitCode() > 0:
		return exit.ExitCode()
	}
	return 1
}

// verb completes a command whose first argument is a cluster. Its second, if it takes one, is a member.
func (p *plugin) verb(command *cobra.Command, run func(command *cobra.Command, t *target, args []string) error) *cobra.Command {
	command.ValidArgsFunction = p.completeArguments
	command.RunE = func(command *cobra.Command, args []string) error {
		name := ""
		if len(args) > 0 && command.ArgsLenAtDash() != 0 {
			name, args = args[0], args[1:]
		}
		t, err := p.find(command.Context(), name)
		if err != nil {
			return err
		}
		return run(command, t, args)
	}
	return command
}
