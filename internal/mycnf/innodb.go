package mycnf

import (
	"strconv"
	"strings"

	"github.com/pkg/errors"
)

// PoolSize is the variable for the size of InnoDB's buffer pool. A change of it continues in the background, and so
// cannot be undone at once.
const PoolSize = "innodb_buffer_pool_size"

const (
	poolInstances = "innodb_buffer_pool_instances"
	poolChunk     = "innodb_buffer_pool_chunk_size"
	ioCapacity    = "innodb_io_capacity"
	ioCapacityMax = "innodb_io_capacity_max"

	// smallPool is the size below which a buffer pool has one instance, whatever my.cnf asks for.
	smallPool = 1 << 30
	// serverOverhead is roughly the memory that mysqld and the agent use besides the buffer pool.
	serverOverhead = 512 << 20
)

// deriveInnoDB corrects the targets for the variables that InnoDB computes as it starts. mysqld prints its help before
// that, so the help does not show their real values.
func (c Change) deriveInnoDB(targets map[string]Assignment) error {
	set := func(name string, value int64) {
		targets[name] = Assignment{Name: name, Value: strconv.FormatInt(value, 10)}
	}
	changes := func(name string) bool { return targets[name].Name != "" }

	if _, isWritten := c.written(ioCapacityMax); !isWritten && (changes(ioCapacity) || changes(ioCapacityMax)) {
		most := 2 * integer(c.To.values[ioCapacity])
		if c.runs80() {
			most = max(most, 2000)
		}
		set(ioCapacityMax, most)
	}
	if !changes(PoolSize) && !changes(poolInstances) {
		return nil
	}
	size, chunk := integer(c.To.values[PoolSize]), integer(c.To.values[poolChunk])
	instances := c.instancesFor(size, chunk)
	if _, isWritten := c.written(PoolSize); !isWritten || instances == 0 || instances != integer(c.Running[poolInstances]) {
		return errors.Errorf("a start may choose another %s", poolInstances)
	}
	unit := chunk * instances
	if chunk == 0 || chunk != integer(c.Running[poolChunk]) || size < unit {
		return errors.Errorf("a start may choose another %s", poolChunk)
	}
	// InnoDB needs a tenth more than the pool's size for its bookkeeping. The comparison divides instead of
	// multiplying, so that an absurd size cannot overflow.
	units := (size-1)/unit + 1
	if units > integer(c.Running[PoolSize])/unit && units > (c.Memory-serverOverhead)/11*10/unit {
		return errors.Errorf("the new %s may not fit in memory", PoolSize)
	}
	set(poolInstances, instances)
	set(PoolSize, units*unit)
	return nil
}

func (c Change) runs80() bool { return strings.HasPrefix(c.Running["version"], "8.0.") }

// instancesFor returns how many instances a fresh start would give a pool of this size, or zero if that is not known.
func (c Change) instancesFor(size, chunk int64) int64 {
	_, isWritten := c.written(poolInstances)
	_, wasWritten := Change{To: c.From, Running: c.Running}.written(poolInstances)
	running, oldSize := integer(c.Running[poolInstances]), integer(c.From.values[PoolSize])
	switch {
	case size < smallPool:
		return 1
	case isWritten:
		return integer(c.To.values[poolInstances])
	case c.runs80():
		return 8
	// Later series choose the lesser of half the number of chunks and a share of the processors. If the processors set
	// the limit for the old size, and the new size has enough chunks, the number stays the same.
	case !wasWritten && oldSize >= smallPool && 2*running*chunk <= size && 2*(running+1)*chunk <= oldSize:
		return running
	default:
		return 0
	}
}
