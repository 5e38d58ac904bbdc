package diagnosis

import (
	"slices"
	"strings"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// PluginCommand returns the command line that runs one of the plugin's verbs on this cluster, to be shown as advice.
func PluginCommand(cluster *v1alpha1.MysqlCluster, verb string, args ...string) string {
	return kubectlCommand(cluster, slices.Concat([]string{"mysql", verb, cluster.Name}, args)...)
}

func kubectlCommand(cluster *v1alpha1.MysqlCluster, args ...string) string {
	return "kubectl " + strings.Join(args, " ") + " -n " + cluster.Namespace
}

// plugin returns a `kubectl mysql` command in backticks, for use in a sentence.
func (s Snapshot) plugin(verb string, args ...string) string {
	return "`" + PluginCommand(s.Cluster, verb, args...) + "`"
}

// kubectl returns a kubectl command in backticks, for use in a sentence.
func (s Snapshot) kubectl(args ...string) string {
	return "`" + kubectlCommand(s.Cluster, args...) + "`"
}
