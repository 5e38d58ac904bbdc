package names

import "strconv"

const (
	// PoolLabel holds the name of a pool of read replicas, on each of its objects.
	PoolLabel = KeyPrefix + "pool"
	// MaxPoolSize is the most replicas that the CRD admits in a pool.
	MaxPoolSize = 32
)

// Pool names a pool's StatefulSet, Service and PodDisruptionBudget.
func (n Cluster) Pool(pool string) string { return string(n.Names) + "-" + pool }

// PoolPod names the pod of a read replica.
func (n Cluster) PoolPod(pool string, ordinal int) string {
	return n.Pool(pool) + "-" + strconv.Itoa(ordinal)
}

// PoolSelector returns the labels that select a pool's pods.
func (n Cluster) PoolSelector(pool string) map[string]string {
	selector := n.SelectorOf("read-replica")
	selector[PoolLabel] = pool
	return selector
}

// PoolDNSNames returns the names of a pool's Service.
func (n Cluster) PoolDNSNames(namespace, pool string) []string {
	return qualified(namespace, n.Pool(pool))
}
