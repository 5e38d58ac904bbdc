package instance

import (
	"context"
	"log/slog"
	"time"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/protocol"
)

const precheckInterval = 10 * time.Second

// KeepPrechecking looks for what would stand in the way of an upgrade, until mysqld ends. It needs a goroutine of its own.
// After a failure the last result stands, so that the report does not flicker.
func (in *Instance) KeepPrechecking() {
	failing := false
	for {
		ctx, cancel := context.WithTimeout(in.ctx, precheckInterval)
		precheck, err := in.Client.Status.UpgradePrecheck(ctx)
		cancel()
		if err == nil {
			in.precheck.Store(&precheck)
		} else if !failing && in.ctx.Err() == nil {
			slog.Warn("surveying the data failed", "error", err.Error())
		}
		failing = err != nil
		if err := task.Sleep(in.ctx, precheckInterval); err != nil {
			return
		}
	}
}

// Precheck returns the newest result of the upgrade precheck, or nil.
func (in *Instance) Precheck() *protocol.UpgradePrecheck { return in.precheck.Load() }
