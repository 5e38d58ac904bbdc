package operator

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

func execute(ctx context.Context, args ...string) error {
	command := Command()
	command.SetArgs(args)
	command.SetOut(io.Discard)
	command.SetErr(io.Discard)
	return command.ExecuteContext(ctx)
}

func TestBadFlagsAreNamed(t *testing.T) {
	for _, flag := range []string{
		"--agent-image=", "--mysql-image=a b", "--image-registry=https://example.com", "--namespace=a,b",
		"--max-concurrent-reconciles=0", "--log-level=loud",
	} {
		name, _, _ := strings.Cut(flag, "=")
		err := execute(t.Context(), "--kubeconfig="+filepath.Join(t.TempDir(), "none"), "--agent-image=agent", flag)
		if err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s: %v", flag, err)
		}
	}
}

func TestItLeadsServesProbesAndWatchesEveryNamespace(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	bin, err := tools.Bin(tools.Kubernetes)
	must(err)
	environment := &envtest.Environment{
		BinaryAssetsDirectory: bin, UseExistingCluster: new(false), ControlPlaneStartTimeout: time.Minute,
		CRDInstallOptions: envtest.CRDInstallOptions{Paths: []string{"../../config/crd/bases"}, MaxTime: time.Minute},
	}
	config, err := environment.Start()
	must(err)
	defer func() { must(environment.Stop()) }()
	must(v1alpha1.AddToScheme(scheme.Scheme))
	api, err := client.New(config, client.Options{})
	must(err)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(os.WriteFile(kubeconfig, environment.KubeConfig, 0o600))
	t.Setenv("KUBECONFIG", kubeconfig)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	probes := "127.0.0.1:" + strconv.Itoa(testkit.FreePort(t))

	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		ended <- execute(ctx, "--agent-image=agent", "--image-registry=example.com", "--leader-elect", "--watch-nodes=false",
			"--log-level=error", "--metrics-bind-address=0", "--health-probe-bind-address="+probes)
		stop()
	}()
	defer func() { stop(); must(<-ended) }()

	must(api.Create(ctx, &v1alpha1.MysqlCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-public", Name: "db"}}))
	set := &appsv1.StatefulSet{}
	must(wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := api.Get(ctx, client.ObjectKey{Namespace: "kube-public", Name: "db-mysql"}, set)
		return err == nil, client.IgnoreNotFound(err)
	}))
	if image := set.Spec.Template.Spec.Containers[0].Image; image != "example.com/"+defaultMysqlImage {
		t.Errorf("the image is %s", image)
	}
	must(api.Get(ctx, client.ObjectKey{Namespace: "default", Name: "mysql-operator"}, &coordinationv1.Lease{}))
	for _, path := range []string{"/healthz", "/readyz"} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+probes+path, nil)
		must(err)
		response, err := http.DefaultClient.Do(request)
		must(err)
		must(response.Body.Close())
		if response.StatusCode != http.StatusOK {
			t.Errorf("%s answers %s", path, response.Status)
		}
	}
}
