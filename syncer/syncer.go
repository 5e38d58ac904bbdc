// Package syncer makes a cluster's objects match its spec, with one file for each object.
// It sets only the fields that it owns, and writes only when one of them differs.
package syncer

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/mysqlcluster"
)

// recheckPeriod is how often to look at something that no watch shows, such as an object that has one of our names.
const recheckPeriod = 5 * time.Second

// Result says what came of one pass over the objects.
type Result struct {
	// Errors has one for each object that is not as the spec asks. Some are a *mysqlcluster.Stall.
	Errors []error
	// Retry is set if a call failed, so that only trying again can help.
	Retry bool
	// Deadline is when to sync again although nothing has changed, or zero.
	Deadline time.Time
	// StatefulSet is the stored one, if it and my.cnf are as the spec asks. Only then may pods be replaced.
	StatefulSet *appsv1.StatefulSet
	// ClusterIP is the leader Service's address, if it is known.
	ClusterIP string
}

// pass is one run through the list.
type pass struct {
	client  client.Client
	cache   client.Reader
	live    client.Reader
	cluster *mysqlcluster.Cluster
	names   mysqlcluster.Names
	result  Result
	// authority is the CA, once it is known to be stored.
	authority *pki.Authority
	// replacing is set while the pre-sync needs a copy of the StatefulSet to be kept.
	replacing bool
}

func newPass(cached client.Client, live client.Reader, cluster *mysqlcluster.Cluster) *pass {
	return &pass{client: readThrough{cached, live}, cache: cached, live: live, cluster: cluster, names: cluster.Names()}
}

// Sync runs every syncer, whatever the state of the pods. One that fails holds back only those that need its object.
// The client reads from a cache of labelled objects, and live reads from the API server.
func Sync(ctx context.Context, cached client.Client, live client.Reader, cluster *mysqlcluster.Cluster) Result {
	p := newPass(cached, live, cluster)
	if cluster.Spec.Paused {
		p.syncPaused(ctx)
		return p.result
	}
	p.note(p.preSync(ctx))

	config := p.configMap()
	system := p.systemSecret()
	app := p.appSecret()
	authority := p.caSecret()
	certificate := p.tlsSecret().after(authority)
	account := p.serviceAccount()
	// The Role grants by name, so it must not name a stranger's Secret.
	role := p.role().after(config, system, app, certificate)
	binding := p.roleBinding().after(account, role)
	lease := p.lease()
	headless := p.headlessService()
	leader := p.leaderService()
	follower := p.followerService()
	members := p.statefulSet().after(binding, lease, headless, leader)
	budget := p.disruptionBudget()
	metrics := p.metricsService()
	proxyConfig := p.proxyConfigMap()
	proxies := p.proxyDeployment().after(proxyConfig, account)
	proxyService := p.proxyService()

	p.syncAll(ctx, config, system, app, authority, certificate, account, role, binding, lease, headless, leader, follower, members, budget)
	p.syncAll(ctx, metrics, proxyConfig, proxies, proxyService)
	p.syncClaims(ctx)
	p.syncJobs(ctx)

	if !config.synced {
		p.result.StatefulSet = nil
	}
	return p.result
}

// syncPaused keeps up only what failover needs: the certificates, the cordons and the requests.
func (p *pass) syncPaused(ctx context.Context) {
	if p.cluster.Observed.ConfigMap != nil {
		authority := p.caSecret()
		p.syncAll(ctx, p.configMap(), authority, p.tlsSecret().after(authority))
	}
}

func (p *pass) syncAll(ctx context.Context, objects ...*object) {
	for _, o := range objects {
		held := !o.unwanted && slices.ContainsFunc(o.needs, func(needed *object) bool { return !needed.exists })
		if !o.skipped && !held {
			p.note(p.sync(ctx, o))
		}
	}
}

func (p *pass) note(err error) {
	if err != nil {
		p.result.Errors = append(p.result.Errors, err)
	}
}

func (p *pass) wakeAt(deadline time.Time) {
	if p.result.Deadline.IsZero() || deadline.Before(p.result.Deadline) {
		p.result.Deadline = deadline
	}
}

func (p *pass) now() time.Time { return p.cluster.Observed.Time }
