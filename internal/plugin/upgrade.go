package plugin

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/mysqlcluster"
)

func (p *plugin) upgradeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "upgrade [CLUSTER]", Short: "Roll out a MySQL image, or run the version job now", Args: cobra.MaximumNArgs(1),
		Long: "With --image, set spec.mysqlOpts.image. Without it, forget the rejected images and ask the version service\n" +
			"for what spec.upgradeOptions.apply names. Either way, follow the check, the canary and the rollout.",
		Example: "  kubectl mysql upgrade sample --image mysql:8.4.2\n  kubectl mysql upgrade sample",
	}
	o := p.newOperation(command, 6*time.Hour)
	image := command.Flags().String("image", "", "the MySQL image to move to")
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		if err := t.requireResumed(); err != nil {
			return err
		}
		if *image == "" {
			return o.runVersionJob(command.Context(), t)
		}
		if err := t.patch(command.Context(), *image, "spec", "mysqlOpts", "image"); err != nil {
			return err
		}
		return o.follow(command.Context(), t, t.unlessStalled(t.upgraded(*image)))
	})
}

func (o *operation) runVersionJob(ctx context.Context, t *target) error {
	if !(&mysqlcluster.Cluster{MysqlCluster: t.cluster}).HasVersionJob() {
		return errors.New("this cluster has no version job: pass --image, or set spec.upgradeOptions.apply with the updateStrategy SmartUpdate")
	}
	answered, err := t.request(ctx, mysqlcluster.CheckVersionRequest, "now")
	if err != nil {
		return err
	}
	return o.follow(ctx, t, t.unlessStalled(answered), t.unlessStalled(t.upgraded("")))
}

// upgraded is done once the cluster is ready, which it also is after an image was held or taken back.
// Without an image it is for all that the version job chose.
func (t *target) upgraded(image string) step {
	return func(ctx context.Context) (string, bool, error) {
		message, ready, _ := t.ready(ctx)
		status := t.cluster.Status
		for _, rejected := range status.Upgrade.Rejected {
			if t.observed() && cmp.Or(image, rejected.Image) == rejected.Image {
				return "", false, failure{errors.Errorf("%s was rejected: %s", rejected.Image, rejected.Reason)}
			}
		}
		if !ready || slices.ContainsFunc(status.Upgrade.Targets, func(target v1alpha1.UpgradeTarget) bool { return target.Active }) {
			return message, false, nil
		}
		if image != "" && t.cluster.Spec.MysqlOpts.Image != image {
			return "", false, failure{errors.New("something else has changed spec.mysqlOpts.image since, such as a tool that applies it from Git")}
		}
		for _, component := range status.Components {
			if image != "" && component.Name == "mysql" && component.Message != "" {
				return "", false, failure{errors.New(component.Message)}
			}
		}
		return t.cluster.Name + " runs MySQL " + status.Version, true, nil
	}
}
