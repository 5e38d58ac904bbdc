package harness

import (
	"net"
	"strconv"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// Address returns MySQL's address on this host.
func Address(host string) string { return net.JoinHostPort(host, strconv.Itoa(protocol.MysqlPort)) }

// Root logs in to one member, whatever its role, at the address that its pod has now.
func (c *Cluster) Root(t *testing.T, member string) Login {
	t.Helper()
	login, err := c.root(member)
	Must(t, err)
	return login
}

func (c *Cluster) root(member string) (Login, error) {
	var pod corev1.Pod
	if err := c.Get(member, &pod); err != nil {
		return Login{}, err
	}
	if pod.Status.PodIP == "" {
		return Login{}, errors.Errorf("%s has no address", member)
	}
	var secret corev1.Secret
	err := c.Get(c.Names.SystemSecret(), &secret)
	password := string(secret.Data[protocol.RootPasswordKey])
	return Login{Address: Address(pod.Status.PodIP), User: "root", Password: password, TLS: anyCertificate()}, err
}

// Writer logs in as the application, through the leader Service.
func (c *Cluster) Writer(t *testing.T) Login {
	t.Helper()
	return c.application(t, c.Names.LeaderService(), protocol.MysqlPort)
}

// Reader logs in as the application, through the follower Service.
func (c *Cluster) Reader(t *testing.T) Login {
	t.Helper()
	return c.application(t, string(c.Names)+"-follower", protocol.MysqlPort)
}

// Proxy logs in as the application, through this port of HAProxy's Service.
func (c *Cluster) Proxy(t *testing.T, port int) Login {
	t.Helper()
	return c.application(t, c.Names.Base()+"-haproxy", port)
}

// application returns once the login works, because kube-proxy learns of a Service's pods a moment after the API does.
func (c *Cluster) application(t *testing.T, serviceName string, port int) Login {
	t.Helper()
	var service corev1.Service
	Must(t, c.Get(serviceName, &service))
	binding := c.Secret(t, c.Names.AppSecret())
	login := Login{
		Address:  net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(port)),
		User:     string(binding["username"]),
		Password: string(binding[protocol.AppPasswordKey]),
		Database: string(binding["database"]),
		TLS:      anyCertificate(),
	}
	login.Await(t, "SELECT 1", "1")
	return login
}
