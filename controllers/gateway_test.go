package controllers_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/pki/pkitest"
	"risso.dev/mysql-operator/internal/protocol"
)

func gatewayWorld(t *testing.T) *world {
	w := readyWorld(t, "{replicas: 1}")
	w.declare("MysqlUser", "orders", "")
	members := get(w, &appsv1.StatefulSet{}, "db-mysql").Generation
	w.edit("{gateway: {enabled: true}}")
	w.expectCondition(v1alpha1.ConditionReady, "ProxyNotReady", "gateways")
	w.startPodsOf("gateway")
	if get(w, &appsv1.StatefulSet{}, "db-mysql").Generation != members {
		t.Error("enabling the gateway replaces the members")
	}
	return w
}

func TestTheGatewayComesAndGoes(t *testing.T) {
	w := gatewayWorld(t)
	host := "db-mysql-gateway." + w.namespace + ".svc"
	for _, name := range []string{"db-mysql-app", "orders-mysql-user"} {
		w.eventually(name+" to have the gateway", func() bool { return string(w.secret(name)["gateway-host"]) == host })
		binding := w.secret(name)
		for _, key := range []string{"uri", "uri-mysql2", "uri-mariadb-jdbc"} {
			if want := strings.Replace(string(binding[key]), "db-leader.", "db-mysql-gateway.", 1); string(binding["gateway-"+key]) != want || want == string(binding[key]) {
				t.Errorf("%s has %s and %s", name, binding[key], binding["gateway-"+key])
			}
		}
	}
	if budget := get(w, &policyv1.PodDisruptionBudget{}, "db-mysql-gateway"); budget.Spec.Selector.MatchLabels[names.ComponentLabel] != "gateway" {
		t.Errorf("the budget is %+v", budget.Spec)
	}
	w.expectNoWrites("when idle", func() {})

	w.edit("{gateway: null}")
	w.expectGone(&appsv1.Deployment{}, "db-mysql-gateway")
	w.expectGone(&corev1.Service{}, "db-mysql-gateway")
	w.expectGone(&policyv1.PodDisruptionBudget{}, "db-mysql-gateway")
	w.expectGone(&corev1.Secret{}, "db-mysql-gateway-tls")
	w.eventually("the binding to lose the gateway", func() bool { return w.secret("orders-mysql-user")["gateway-uri-mysql2"] == nil })
}

func TestWhatReplacesTheGateways(t *testing.T) {
	w := gatewayWorld(t)
	deployment := func() *appsv1.Deployment { return get(w, &appsv1.Deployment{}, "db-mysql-gateway") }
	before := deployment()

	w.defaults.AgentImage = "agent:2"
	w.startOperator()
	w.edit("{gateway: {handoverGrace: 5s, rsaLogin: true}, mysqlOpts: {resources: {limits: {cpu: 3}}}}")
	w.eventually("the members to get the new agent, and the settings", func() bool {
		settings, err := protocol.Decode[protocol.Settings](get(w, &corev1.ConfigMap{}, "db-mysql").Data[protocol.SettingsKey])
		return err == nil && settings.Gateway == protocol.GatewaySettings{Enabled: true, HandoverGrace: 5 * time.Second, RSALogin: true} &&
			get(w, &appsv1.StatefulSet{}, "db-mysql").Spec.Template.Spec.InitContainers[0].Image == "agent:2"
	})
	w.eventually("the status to offer the image", func() bool {
		for _, component := range w.cluster().Status.Components {
			if component.Name == "gateway" {
				return component.Image == "agent:1" && strings.Contains(component.Message, "agent:2")
			}
		}
		return false
	})
	if deployment().Generation != before.Generation {
		t.Fatal("a change to the members has replaced the gateways")
	}

	for _, step := range []struct{ edit, image string }{
		{"{gateway: {resources: {limits: {memory: 2Gi}}}}", "agent:2"},
		{"{gateway: {image: 'agent:3'}}", "agent:3"},
	} {
		w.edit(step.edit)
		w.eventually("the gateways to get "+step.image, func() bool { return deployment().Spec.Template.Spec.Containers[0].Image == step.image })
	}
}

func TestTheGatewayHoldsNoKeyThatTheAgentsAccept(t *testing.T) {
	w := gatewayWorld(t)
	expectOwnKey := func() {
		t.Helper()
		var pair tls.Certificate
		w.eventually("the gateway to have a certificate of its own", func() bool {
			data := w.secret("db-mysql-gateway-tls")
			var err error
			pair, err = tls.X509KeyPair(data["tls.crt"], data["tls.key"])
			return err == nil && len(pair.Leaf.DNSNames) == 3 && pair.Leaf.VerifyHostname("db-mysql-gateway") == nil
		})
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(w.secret("db-mysql-app")["ca.crt"])
		_, asServer := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots})
		_, asClient := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
		if asServer != nil || asClient == nil {
			t.Errorf("as a server it gives %v, and as a client %v", asServer, asClient)
		}
	}
	expectOwnKey()
	if !pki.Names(w.secret("db-mysql-tls")["tls.crt"], "db-mysql-gateway") {
		t.Error("the members' certificate would not do for TLS that is passed through")
	}

	shapes, _ := pkitest.Served(t, "db.example.com")
	own := pkitest.Named(shapes, pkitest.SelfSigned)
	marked := func() string { return w.podsOf("gateway")[0].Annotations[names.CertificateAnnotation] }
	before := marked()
	w.create(&corev1.Secret{Data: own.Data()}, "mine")
	w.edit("{tls: {secretName: mine}}")
	w.eventually("the gateway to get the user's certificate, and its pods to be told", func() bool {
		data := w.secret("db-mysql-gateway-tls")
		return pki.Names(data["tls.crt"], "db.example.com") && bytes.Contains(data["ca.crt"], own.Authorities) && marked() != before
	})

	// Nor does it get the members' key if the user has copied that. A paused cluster still follows its certificates.
	w.edit("{paused: true}")
	members := w.secret("db-mysql-tls")
	w.setSecret("mine", map[string][]byte{"tls.crt": members["tls.crt"], "tls.key": members["tls.key"], "ca.crt": members["ca.crt"]})
	expectOwnKey()
}
