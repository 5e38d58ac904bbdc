package plugin

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func (p *plugin) pauseCommand() *cobra.Command {
	return p.setPausedCommand(true, "is paused. MySQL and failover go on",
		&cobra.Command{Use: "pause [CLUSTER]", Short: "Stop applying the spec, rollouts and schedules; MySQL and failover keep running"})
}

func (p *plugin) resumeCommand() *cobra.Command {
	return p.setPausedCommand(false, "is resumed", &cobra.Command{Use: "resume [CLUSTER]", Short: "Resume a paused cluster"})
}

// setPausedCommand sets spec.paused, and waits until the operator has seen that. Once `pause` has returned, the operator
// therefore leaves your manual changes alone.
func (p *plugin) setPausedCommand(paused bool, message string, command *cobra.Command) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1)
	o := p.newOperation(command, time.Minute)
	return p.verb(command, func(ctx context.Context, t *target, _ []string) error {
		if err := t.patch(ctx, paused, "spec", "paused"); err != nil {
			return err
		}
		return o.follow(ctx, t, specObserved(t.cluster.Name+" "+message))
	})
}
