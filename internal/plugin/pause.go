package plugin

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func (p *plugin) pauseCommand() *cobra.Command {
	return p.pausing(true, "is paused. MySQL and failover go on",
		&cobra.Command{Use: "pause [CLUSTER]", Short: "Stop syncing, rollouts and schedules; MySQL and failover go on"})
}

func (p *plugin) resumeCommand() *cobra.Command {
	return p.pausing(false, "is resumed", &cobra.Command{Use: "resume [CLUSTER]", Short: "Undo pause"})
}

// pausing ends once the operator has seen the change, so that what a person does next is safe from it.
func (p *plugin) pausing(paused bool, result string, command *cobra.Command) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1)
	o := p.newOperation(command, time.Minute)
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		if err := t.patch(command.Context(), paused, "spec", "paused"); err != nil {
			return err
		}
		return o.follow(command.Context(), t, func(context.Context) (string, bool, error) {
			if !t.observed() {
				return unseen, false, nil
			}
			return t.cluster.Name + " " + result, true, nil
		})
	})
}
