package syncer

import (
	"context"
	"encoding/json"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
)

// proxyObject returns the syncer of one of the three objects that are there only with spec.haproxy.
func (p *pass) proxyObject(o *object) *object {
	o.name, o.selector, o.unwanted = p.names.Proxy(), p.cluster.ProxySelector(), !p.cluster.Spec.HAProxy.Enabled
	return o
}

func (p *pass) proxyConfigMap() *object {
	configMap := &corev1.ConfigMap{}
	return p.proxyObject(&object{subject: configMap, mutate: func(context.Context) error {
		configMap.Data = map[string]string{mysqlcluster.ProxyConfigKey: mysqlcluster.ProxyConfig()}
		return nil
	}})
}

func (p *pass) proxyDeployment() *object {
	deployment := &appsv1.Deployment{}
	return p.proxyObject(&object{
		subject: deployment, fields: "spec.haproxy and spec.podPolicy", skipped: p.cluster.Spec.HAProxy.Enabled && !p.cluster.SpecIsValid(),
		mutate: func(context.Context) error {
			deployment.Spec.Replicas = new(p.cluster.ProxyReplicas())
			deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: p.cluster.ProxySelector()}
			// No proxy goes before its successor works, so a bad edit takes none away.
			deployment.Spec.Strategy = appsv1.DeploymentStrategy{
				Type:          appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromInt32(1))},
			}
			last, next := mysqlcluster.AppliedProxyTemplate(deployment), p.cluster.ProxyTemplate()
			applied, err := json.Marshal(next)
			if err != nil {
				return errors.Wrap(err, "encoding the pod template")
			}
			metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, mysqlcluster.TemplateAnnotation, string(applied))
			return overlayTemplate(last, next, &deployment.Spec.Template)
		},
	})
}

func (p *pass) proxyService() *object {
	service, spec := &corev1.Service{}, p.cluster.Spec.Services.HAProxy
	return p.proxyObject(&object{
		subject: service, labels: spec.Labels, annotations: spec.Annotations, fields: "spec.services.haproxy",
		mutate: func(context.Context) error {
			setClientService(service, spec, servicePort("mysql-reads", protocol.ProxyReadPort))
			service.Spec.PublishNotReadyAddresses = false
			service.Spec.Selector = p.cluster.ProxySelector()
			return nil
		},
	})
}
