//go:build sandbox

package fleet

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
	"risso.dev/mysql-operator/test/tools"
)

// workers is how many requests the plain client has under way, which is as many as the operator's default.
const workers = 8

// plane is an API server that logs the operator's writes.
type plane struct {
	client.WithWatch
	directory string
}

func startPlane(t *testing.T) *plane {
	log.SetLogger(logr.Discard())
	bin, err := tools.Bin(tools.Kubernetes)
	harness.Must(t, err)
	p := &plane{directory: t.TempDir()}
	harness.Must(t, os.WriteFile(p.file("policy"), []byte(`
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, users: [operator, plain], verbs: [create, update, patch, delete]}]`), 0o600))
	environment := &envtest.Environment{
		BinaryAssetsDirectory: bin, UseExistingCluster: new(false), CRDDirectoryPaths: []string{"../../config/crd/bases"},
		ControlPlaneStartTimeout: time.Minute, ControlPlaneStopTimeout: 2 * time.Minute,
	}
	environment.ControlPlane.GetAPIServer().Configure().Set("service-cluster-ip-range", "10.96.0.0/16").
		Set("audit-policy-file", p.file("policy")).Set("audit-log-path", p.file("audit")).Set("audit-log-maxsize", "10000")
	config, err := environment.Start()
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, environment.Stop()) })
	harness.Must(t, v1alpha1.AddToScheme(scheme.Scheme))

	// Neither is in system:masters, which the API server's fairness would let past.
	admin, err := client.New(config, client.Options{})
	harness.Must(t, err)
	binding := &rbacv1.ClusterRoleBinding{
		RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "measured"}},
	}
	binding.Name = "measured"
	harness.Must(t, admin.Create(t.Context(), binding))
	operator, err := environment.AddUser(envtest.User{Name: "operator", Groups: []string{"measured"}}, nil)
	harness.Must(t, err)
	kubeconfig, err := operator.KubeConfig()
	harness.Must(t, err)
	harness.Must(t, os.WriteFile(p.file("kubeconfig"), kubeconfig, 0o600))
	plain, err := environment.AddUser(envtest.User{Name: "plain", Groups: []string{"measured"}}, nil)
	harness.Must(t, err)
	config = plain.Config()
	config.QPS = -1
	p.WithWatch, err = client.NewWithWatch(config, client.Options{})
	harness.Must(t, err)
	return p
}

func (p *plane) file(name string) string { return filepath.Join(p.directory, name) }

// operatorWrites counts all of them so far, apart from those for its own election, which are in the namespace default.
func (p *plane) operatorWrites(t *testing.T) (writes, heartbeats int) {
	text, err := os.ReadFile(p.file("audit"))
	harness.Must(t, err)
	for line := range bytes.Lines(text) {
		switch {
		case !bytes.Contains(line, []byte(`"username":"operator"`)):
		case bytes.Contains(line, []byte(`"namespace":"default"`)):
			heartbeats++
		default:
			writes++
		}
	}
	return writes, heartbeats
}

// operator is the real program, with its default flags.
type operator struct {
	harness.Process
	stop func()
}

const metricsPort = 18080

func (p *plane) startOperator(t *testing.T) operator {
	output, err := os.OpenFile(p.file("operator.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	harness.Must(t, err)
	defer output.Close()
	command := exec.CommandContext(t.Context(), "../../dist/mysql-operator", "operator", "--agent-image=agent:1", "--leader-elect",
		"--kubeconfig="+p.file("kubeconfig"), fmt.Sprint("--metrics-bind-address=127.0.0.1:", metricsPort), "--health-probe-bind-address=0")
	command.Stdout, command.Stderr = output, output
	harness.Must(t, command.Start())
	stop := sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGTERM) // it has been killed already if the test has ended
		_ = command.Wait()
	})
	t.Cleanup(stop)
	return operator{harness.Process{PID: command.Process.Pid}, stop}
}

// awaitRest returns once the operator has made so many reconciles of clusters, and no queue holds any work.
func awaitRest(t *testing.T, reconciles int) {
	harness.Await(t, longest, "the operator to become idle", func() error {
		time.Sleep(time.Second) // a scrape is work too
		metrics, err := harness.Scrape("127.0.0.1", metricsPort)
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(metrics)) {
			if (strings.HasPrefix(line, "workqueue_depth") || strings.HasPrefix(line, "controller_runtime_active_workers")) && !strings.HasSuffix(line, " 0\n") {
				return fmt.Errorf("it has %s", line)
			}
		}
		// There is no such series before the first.
		done, _ := metrics.Value("controller_runtime_reconcile_time_seconds_count", `controller="mysqlcluster"`)
		if int(done) < reconciles {
			return fmt.Errorf("it has made %.0f reconciles", done)
		}
		return nil
	})
}

// each calls do for every number below count, so many at a time.
func each(t *testing.T, count int, do func(int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(workers)
	for number := range count {
		group.Go(func() error { return do(number) })
	}
	harness.Must(t, group.Wait())
}
