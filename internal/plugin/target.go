package plugin

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/mysqlcluster"
)

// requestTimeout bounds each call, unless --request-timeout does.
const requestTimeout = 30 * time.Second

// connection is the way to one namespace.
type connection struct {
	namespace string
	config    *rest.Config
	api       client.Client
	core      coreclient.CoreV1Interface
}

func (p *plugin) newConnection() (*connection, error) {
	log.SetLogger(logr.Discard())
	config, err := p.kubeconfig.ToRESTConfig()
	if err != nil {
		return nil, errors.Wrap(err, "finding the API server")
	}
	config.Timeout, config.QPS = cmp.Or(config.Timeout, requestTimeout), -1
	c, kinds := &connection{config: config}, runtime.NewScheme()
	if c.namespace, _, err = p.kubeconfig.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, errors.Wrap(err, "finding the namespace")
	}
	if err := cmp.Or(scheme.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)); err != nil {
		return nil, errors.WithStack(err)
	}
	if c.api, err = client.New(config, client.Options{Scheme: kinds}); err == nil {
		c.core, err = coreclient.NewForConfig(config)
	}
	return c, errors.Wrap(err, "configuring the client")
}

func (c *connection) get(ctx context.Context, name string, into client.Object) error {
	return c.api.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: name}, into)
}

func (c *connection) list(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	return c.api.List(ctx, into, append(options, client.InNamespace(c.namespace))...)
}

func (c *connection) clusterNames(ctx context.Context) (names []string, err error) {
	var clusters v1alpha1.MysqlClusterList
	err = c.list(ctx, &clusters)
	for _, cluster := range clusters.Items {
		names = append(names, cluster.Name)
	}
	return names, explain(err)
}

func explain(err error) error {
	if meta.IsNoMatchError(err) {
		return errors.New("this Kubernetes cluster has no MysqlCluster kind: install Risso's chart, or choose another --context")
	}
	return errors.WithStack(err)
}

// target is the cluster that a verb is for, as it was last read.
type target struct {
	*connection
	cluster *v1alpha1.MysqlCluster
	names   mysqlcluster.Names
}

// find takes a name as kubectl prints it too. With none, the namespace must have exactly one cluster.
func (p *plugin) find(ctx context.Context, name string) (*target, error) {
	c, err := p.newConnection()
	if err != nil {
		return nil, err
	}
	if kind, rest, hasKind := strings.Cut(name, "/"); hasKind && strings.HasPrefix(strings.ToLower(kind), "mysql") {
		name = rest
	}
	if name != "" {
		t := &target{connection: c, cluster: &v1alpha1.MysqlCluster{}, names: mysqlcluster.NamesOf(name)}
		if err := c.get(ctx, name, t.cluster); !apierrors.IsNotFound(err) {
			return t, explain(err)
		}
	}
	switch names, err := c.clusterNames(ctx); {
	case err != nil && name == "":
		return nil, err
	case err != nil:
		return nil, errors.Errorf("the namespace %s has no MysqlCluster %s", c.namespace, name)
	case len(names) == 0:
		return nil, errors.Errorf("the namespace %s has no MysqlCluster: choose another with --namespace", c.namespace)
	case name != "":
		return nil, errors.Errorf("the namespace %s has no MysqlCluster %s, but it has %s", c.namespace, name, strings.Join(names, ", "))
	case len(names) > 1:
		return nil, errors.Errorf("name one of the clusters of the namespace %s: %s", c.namespace, strings.Join(names, ", "))
	default:
		return p.find(ctx, names[0])
	}
}

func (t *target) refresh(ctx context.Context) error {
	current := &v1alpha1.MysqlCluster{}
	err := t.get(ctx, t.cluster.Name, current)
	if apierrors.IsNotFound(err) || err == nil && current.UID != t.cluster.UID {
		return failure{errors.Errorf("the cluster %s was deleted", t.cluster.Name)}
	}
	if err == nil {
		t.cluster = current
	}
	return errors.WithStack(err)
}

func (t *target) memberNames() (names []string) {
	for _, member := range t.cluster.Status.Members {
		names = append(names, member.Name)
	}
	return names
}

// member takes a pod's name, or its ordinal.
func (t *target) member(name string) (string, error) {
	members := t.memberNames()
	for _, candidate := range []string{strings.TrimPrefix(name, "pod/"), t.names.Base() + "-" + name} {
		if slices.Contains(members, candidate) {
			return candidate, nil
		}
	}
	return "", errors.Errorf("%q is no member of %s, which has %s", name, t.cluster.Name, cmp.Or(strings.Join(members, ", "), "none"))
}

func (t *target) secret(ctx context.Context, name string) (map[string][]byte, error) {
	var secret corev1.Secret
	err := t.get(ctx, name, &secret)
	return secret.Data, errors.Wrapf(err, "reading the Secret %s", name)
}

// command returns a command line for this cluster, to be shown as advice.
func (t *target) command(verb string, args ...string) string {
	return strings.Join(slices.Concat([]string{"kubectl mysql", verb, t.cluster.Name}, args, []string{"-n", t.cluster.Namespace}), " ")
}
