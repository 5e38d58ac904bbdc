package plugin

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
)

// This file has the shell completions. They offer nothing if the API server cannot be reached, because a shell has nowhere
// to show the error.

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, complete)) // This fails only if the flag is not defined.
}

// offer returns the names that start with what you have typed.
func offer(names []string, typed string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) completeArguments(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 1 && strings.Contains(command.Use, "MEMBER") {
		return p.completeMembers(command, args, typed)
	}
	conn, err := p.newConnection()
	if err != nil || len(args) > 0 {
		return offer(nil, typed)
	}
	names, _ := conn.clusterNames(command.Context())
	return offer(names, typed)
}

func (p *plugin) completeMembers(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	cluster := ""
	if len(args) > 0 {
		cluster = args[0]
	}
	t, err := p.findTarget(command.Context(), cluster)
	if err != nil {
		return offer(nil, typed)
	}
	return offer(t.memberNames(), typed)
}

func (p *plugin) completeNamespaces(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	conn, err := p.newConnection()
	if err != nil {
		return offer(nil, typed)
	}
	var namespaces corev1.NamespaceList
	if err := conn.api.List(command.Context(), &namespaces); err != nil {
		return offer(nil, typed)
	}
	var names []string
	for _, namespace := range namespaces.Items {
		names = append(names, namespace.Name)
	}
	return offer(names, typed)
}

func (p *plugin) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	config, _ := p.kubeconfig.ToRawKubeConfigLoader().RawConfig()
	return offer(slices.Sorted(maps.Keys(config.Contexts)), typed)
}
