package render

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"risso.dev/mysql-operator/internal/pipeline/observed"
)

// Sizes are in MiB.
const (
	// serverOverhead is about what mysqld and the agent use beside the buffer pool, before any client.
	serverOverhead = 512
	// poolChunk is the unit of the buffer pool. mysqld rounds the size up to whole chunks for each instance.
	poolChunk = 128
)

// preset is a default of my.cnf.
type preset struct {
	option
	// alternatives are other variables that decide the same thing. If the user sets one, the default is left out.
	alternatives []string
}

func (p preset) overriddenBy(user option) bool {
	return user.variable() == p.variable() || slices.Contains(p.alternatives, user.variable())
}

// presets returns the defaults. A change to them restarts every cluster, so they depend on nothing but the spec.
func presets(cluster *observed.Cluster) []preset {
	set := func(key, value string, alternatives ...string) preset {
		return preset{option{key, value}, alternatives}
	}
	memory := resourceAmount(cluster, corev1.ResourceMemory, "64Ti").Value() >> 20
	cores := resourceAmount(cluster, corev1.ResourceCPU, "1024").Value()
	pool, instances := bufferPool(memory)
	return []preset{
		set("character_set_server", "utf8mb4"),
		set("require_secure_transport", booleanValue("", cluster.Spec.TLS.Required)),
		// The stock images' directory for this is not readable under another UID.
		set("secure_file_priv", "NULL"),
		set("loose_mysqlx", "OFF"),
		// Otherwise only root can create a trigger or a function. The restriction guards only against a risk of statement-based logging.
		set("loose_log_bin_trust_function_creators", "ON"),

		set("innodb_buffer_pool_size", mebibytes(pool), "innodb_dedicated_server"),
		set("innodb_buffer_pool_instances", strconv.FormatInt(instances, 10), "innodb_dedicated_server", "innodb_buffer_pool_size"),
		set("innodb_redo_log_capacity", mebibytes(clamp(pool/4, 64, 2048)), "innodb_dedicated_server", "innodb_log_file_size"),
		// Log writer threads pay off only with many processors. With few, their spinning takes the time that commits need.
		set("innodb_log_writer_threads", booleanValue("", cores >= 32)),
		// From 8.4 the default follows the node's memory, not the container's.
		set("temptable_max_ram", mebibytes(clamp(memory/16, 64, 1024))),
		set("max_connections", strconv.FormatInt(clamp(memory/16, 151, 4000), 10)),

		set("binlog_expire_logs_seconds", strconv.Itoa(3*24*60*60), "expire_logs_days"),
		// Binlogs expire a whole file at a time, and a former leader reads its last file to truncate it.
		set("max_binlog_size", "128M"),
		set("replica_parallel_workers", strconv.FormatInt(clamp(2*cores, 8, 16), 10)),
		// Lets 8.0's followers apply in parallel. Later series always do this, and no longer have the variable.
		set("loose_binlog_transaction_dependency_tracking", "WRITESET"),
		set("replica_net_timeout", "10"),
	}
}

// bufferPool gives the pool three quarters of the memory that is left, in a size that mysqld does not round up.
func bufferPool(memory int64) (size, instances int64) {
	size = max((memory-serverOverhead)*3/4, poolChunk)
	instances = clamp(size/1024, 1, 8)
	return size - size%(poolChunk*instances), instances
}

// resourceAmount returns the limit, or else the request, or else zero. The ceiling keeps the arithmetic from overflowing.
func resourceAmount(cluster *observed.Cluster, name corev1.ResourceName, ceiling string) *resource.Quantity {
	amount, isLimited := cluster.Spec.MysqlOpts.Resources.Limits[name]
	if !isLimited {
		amount = cluster.Spec.MysqlOpts.Resources.Requests[name]
	}
	if most := resource.MustParse(ceiling); amount.AsApproximateFloat64() > most.AsApproximateFloat64() {
		return &most
	}
	return &amount
}

func clamp(value, least, most int64) int64 { return min(max(value, least), most) }

func mebibytes(size int64) string { return strconv.FormatInt(size, 10) + "M" }
