package compare

import (
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

var errBehind = errors.New("it has not caught up with the leader")

// position returns the GTIDs of every transaction whose changes may be visible on a server. A commit's rows become
// visible a moment before its GTID moves from gtid_owned to gtid_executed, so both are read, in that order.
func position(ctx context.Context, s *session) (gtid.Set, error) {
	owned, err := value[string](ctx, s, "SELECT @@GLOBAL.gtid_owned")
	if err != nil {
		return gtid.Set{}, err
	}
	text, err := value[string](ctx, s, "SELECT @@GLOBAL.gtid_executed")
	if err != nil {
		return gtid.Set{}, err
	}
	executed, err := gtid.Parse(text)
	return executed.Union(gtid.ParseOwned(owned)), errors.Wrap(err, "gtid_executed")
}

// awaitCopy waits until the copy has applied all that the source has now, and returns that set. reached is false if the
// limit passed first.
func (c *comparison) awaitCopy(ctx context.Context, limit time.Duration) (target gtid.Set, reached bool, err error) {
	target, err = position(ctx, &c.source)
	if err != nil {
		return target, false, err
	}
	awaited := target
	if c.Standby != nil {
		awaited = target.Minus(c.Standby.Harmless)
	}
	for end := time.Now().Add(limit); ; {
		reached, err = value[bool](ctx, &c.copy, "SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1) = 0", awaited.String())
		if err != nil || reached || time.Now().After(end) {
			return target, reached, err
		}
	}
}

// catchUp is awaitCopy with the Pair's full timeout. A copy that is still behind after that counts as unavailable.
func (c *comparison) catchUp(ctx context.Context) (gtid.Set, error) {
	target, reached, err := c.awaitCopy(ctx, c.Timeout)
	if err == nil && !reached {
		err = unavailable{errors.Wrapf(errBehind, "after %s", c.Timeout)}
	}
	return target, err
}

// requireReplica fails if the copy gets its writes from another server, as after a change of leader. A lock on the
// source does not stop those writes, so a difference would prove nothing.
func (c *comparison) requireReplica(ctx context.Context) error {
	uuid, err := value[string](ctx, &c.source, "SELECT @@server_uuid")
	if err != nil {
		return err
	}
	follows, err := value[bool](ctx, &c.copy, `SELECT COUNT(*) > 0 FROM performance_schema.replication_connection_status
		WHERE (SOURCE_UUID = ? OR ? AND CHANNEL_NAME != '') AND SERVICE_STATE = 'ON'`, uuid, c.Standby != nil)
	if err != nil || follows {
		return err
	}
	readOnly, err := value[bool](ctx, &c.source, "SELECT @@super_read_only")
	if err != nil {
		return err
	}
	if readOnly {
		return unavailable{errors.New("the leader has changed")}
	}
	ofCopy, err := position(ctx, &c.copy)
	if err != nil {
		return err
	}
	ofSource, err := position(ctx, &c.source)
	if err == nil && !ofSource.Contains(ofCopy) {
		return unavailable{errors.New("it does not follow the leader, and has transactions that the leader lacks")}
	}
	return err
}
