package observed

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/mycnf"
)

// Pool holds the objects of a pool of read replicas, which the spec may no longer list.
type Pool struct {
	StatefulSet *appsv1.StatefulSet
	// Pods and PVCs are by name.
	Pods           map[string]*corev1.Pod
	PVCs           map[string]*corev1.PersistentVolumeClaim
	CreateFailures []corev1.Event
}

// AsPool returns the cluster as it would be if its members had the pool's resources and settings, so that the same code
// renders and checks both.
func (c *Cluster) AsPool(pool v1alpha1.ReadReplicaPool) *Cluster {
	view, object := *c, *c.MysqlCluster
	view.MysqlCluster = &object
	options := &object.Spec.MysqlOpts
	if len(pool.Resources.Requests)+len(pool.Resources.Limits) > 0 {
		options.Resources = pool.Resources
	}
	if pool.NodeSelector != nil {
		object.Spec.PodPolicy.NodeSelector = pool.NodeSelector
	}
	variableOf := func(key string) string { return mycnf.Option{Key: mycnf.Normalize(key)}.Variable() }
	options.MysqlConf = map[string]apiextensionsv1.JSON{}
	maps.Copy(options.MysqlConf, c.Spec.MysqlOpts.MysqlConf)
	for own := range pool.MysqlConf {
		maps.DeleteFunc(options.MysqlConf, func(key string, _ apiextensionsv1.JSON) bool { return variableOf(key) == variableOf(own) })
	}
	maps.Copy(options.MysqlConf, pool.MysqlConf)
	return &view
}
