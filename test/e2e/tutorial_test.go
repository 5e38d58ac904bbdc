//go:build sandbox

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pkg/errors"
	"k8s.io/client-go/tools/clientcmd"

	"risso.dev/mysql-operator/test/internal/harness"
	"risso.dev/mysql-operator/test/internal/tutorial"
)

const (
	tutorialPage = "docs/getting-started/tutorial.md"
	// lastSection is the one that deletes the tutorial's clusters.
	lastSection = "Clean up"
)

// TestTutorial runs the tutorial's commands as they are written, and compares their output with what the page shows.
// The tutorial installs the operator itself, so this runs beside no other scenario.
func TestTutorial(t *testing.T) {
	repository, err := filepath.Abs("../..")
	harness.Must(t, err)
	page, err := os.ReadFile(filepath.Join(repository, tutorialPage))
	harness.Must(t, err)
	sections, err := tutorial.Parse(string(page))
	harness.Must(t, errors.Wrap(err, tutorialPage))
	if !slices.ContainsFunc(sections, func(section tutorial.Section) bool { return section.Title == lastSection }) {
		t.Fatalf("%s has no commands under %q", tutorialPage, lastSection)
	}

	namespace := harness.NewNamespace(t)
	namespace.UninstallOperator(t)
	t.Cleanup(func() { harness.Must(t, namespace.Do("s3", "stop")) })
	// As `make tutorial` does, this puts the plugin on the PATH.
	shell, err := tutorial.StartShell(t, repository,
		"PATH="+filepath.Join(repository, "dist")+":"+os.Getenv("PATH"), "KUBECONFIG="+kubeconfigFor(t, namespace))
	harness.Must(t, err)

	for _, section := range sections {
		if section.Title == lastSection {
			namespace.Step(t, "the first image is held", func(t *testing.T) {
				checkOlderImageIsHeld(t, &harness.Cluster{Namespace: namespace, Names: "sample"})
			})
		}
		namespace.Step(t, section.Title, func(t *testing.T) {
			for _, block := range section.Blocks {
				runBlock(t, shell, namespace, block)
			}
		})
	}
}

func runBlock(t *testing.T, shell *tutorial.Shell, namespace *harness.Namespace, block tutorial.Block) {
	output, err := shell.Run(block.Commands, 2*harness.CopyTime)
	output = strings.ReplaceAll(output, namespace.Name, "default") // That is where a reader works.
	t.Logf("%s:%d\n%s\n%s", tutorialPage, block.Line, block.Commands, output)
	if err == nil {
		err = block.Compare(output)
	}
	harness.Must(t, errors.Wrapf(err, "%s:%d", tutorialPage, block.Line))
}

// kubeconfigFor writes a copy of the sandbox's kubeconfig whose current namespace is the test's, and returns its path.
func kubeconfigFor(t *testing.T, namespace *harness.Namespace) string {
	config, err := clientcmd.Load([]byte(namespace.Kubectl(t, "config", "view", "--flatten")))
	harness.Must(t, err)
	config.Contexts[config.CurrentContext].Namespace = namespace.Name
	path := filepath.Join(t.TempDir(), "kubeconfig")
	harness.Must(t, clientcmd.WriteToFile(*config, path))
	return path
}

// checkOlderImageIsHeld puts the image from before the upgrade back, as Argo CD or Flux would. That must downgrade nothing.
func checkOlderImageIsHeld(t *testing.T, cluster *harness.Cluster) {
	const older = "mysql:8.4.0"
	pods := memberUIDs(t, cluster)
	cluster.Edit(t, "mysqlOpts: {image: '"+older+"'}")
	cluster.AwaitHealthy(t)
	if components := cluster.Object(t).Status.Components; components[0].Held.Image != older || !maps.Equal(pods, memberUIDs(t, cluster)) {
		t.Errorf("a pod was replaced, or the image is not held: the components are %+v", components)
	}
	checkStatus(t, cluster, 3, "8.4.2")
}
