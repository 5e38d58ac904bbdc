package plugin

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
)

// Completions offer nothing if the API server cannot be asked: a shell has no place for the error.

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, complete)) // it fails only for a flag that is not defined
}

func offer(names []string, typed string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) completeArguments(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 1 && strings.Contains(command.Use, "MEMBER") {
		return p.completeMembers(command, args, typed)
	}
	if c, err := p.newConnection(); err == nil && len(args) == 0 {
		names, _ = c.clusterNames(command.Context())
	}
	return offer(names, typed)
}

func (p *plugin) completeMembers(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	t, err := p.find(command.Context(), append(args, "")[0])
	if err != nil {
		return offer(nil, typed)
	}
	return offer(t.memberNames(), typed)
}

func (p *plugin) completeNamespaces(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var namespaces corev1.NamespaceList
	var names []string
	if c, err := p.newConnection(); err == nil && c.api.List(command.Context(), &namespaces) == nil {
		for _, namespace := range namespaces.Items {
			names = append(names, namespace.Name)
		}
	}
	return offer(names, typed)
}

func (p *plugin) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	config, _ := p.kubeconfig.ToRawKubeConfigLoader().RawConfig()
	return offer(slices.Sorted(maps.Keys(config.Contexts)), typed)
}
