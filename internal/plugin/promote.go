package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/requests"
	"risso.dev/mysql-operator/internal/plugin/diagnosis"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/upstream"
)

// promotion is one run of `promote`.
type promotion struct {
	*operation
	confirm *confirmation
	force   bool
}

func (p *plugin) promoteCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "promote [CLUSTER]", Short: "Make a standby take the writes, once its source has stopped and no write can be lost", Args: cobra.MaximumNArgs(1),
		Long: "Remove spec.replicateFrom, and follow the standby until it takes writes. It goes on replicating until its source is\n" +
			"read-only, and says how to make it so. Writes stop only from then until the standby has opened.\n\n" +
			"With --force the standby opens whatever its source does. That is for a source that is gone, and for an archive.",
		Example: "  kubectl mysql promote sample\n  kubectl mysql promote sample --force",
	}
	pr := &promotion{operation: p.newOperation(command, time.Hour), confirm: p.newConfirmation(command)}
	command.Flags().BoolVar(&pr.force, "force", false, "open the cluster although writes may be lost, or its source may still take some")
	return p.verb(command, func(ctx context.Context, t *target, _ []string) error {
		if t.cluster.Spec.Paused {
			return errors.Errorf("the cluster is paused, so it would stay as it is. First run `%s`", t.commandLine("resume"))
		}
		if pr.force {
			return pr.forced(ctx, t)
		}
		return pr.lossless(ctx, t)
	})
}

func (pr *promotion) lossless(ctx context.Context, t *target) error {
	if !t.isStandby() {
		return errors.New("the cluster is no standby, so there is nothing to promote")
	}
	source, err := t.source(ctx)
	replicating := condition.Find(t.cluster.Status.Conditions, v1alpha1.ConditionReplicating)
	switch {
	case err != nil:
		return err
	case source.Server == nil:
		return errors.New("an archive cannot show that its cluster has stopped taking writes. Make sure of that, and pass --force")
	case replicating.Status != metav1.ConditionTrue:
		return errors.Errorf("the standby does not replicate, so it may lack writes: %s. If the source is gone for good, pass --force", printable(replicating.Message))
	}
	if warnings := append(t.wayBackWarnings(), t.accountWarnings(ctx)...); len(warnings) > 0 {
		err = pr.warn(ctx, t, warnings)
	} else {
		err = pr.confirm.ask(ctx, t, "promote ends its replication from "+source.Server.Address()+", once that is read-only")
	}
	if err != nil {
		return err
	}
	if err := t.patch(ctx, nil, "spec", "replicateFrom"); err != nil {
		return err
	}
	return pr.follow(ctx, t, unlessStalled(promoted(t.wayBack())))
}

func (pr *promotion) forced(ctx context.Context, t *target) error {
	loss := "Writes that this cluster does not hold will be LOST. If another cluster still takes writes, the two will diverge"
	source, _ := t.source(ctx) // both only add to the warning
	stats, _ := t.memberStats(ctx)
	if leader := stats[t.cluster.Status.Leader]; source.Archive != nil {
		loss += ". It holds only what the source has archived"
	} else if leader != nil && leader.SourceLagSeconds != nil {
		loss += ". It last knew itself to be current " + seconds(*leader.SourceLagSeconds) + " ago"
	}
	if !t.isStandby() && t.cluster.Spec.ReadOnly {
		return errors.New("the cluster is no standby, and spec.readOnly is set. Remove that first")
	}
	if t.cluster.Status.Restore.State == v1alpha1.RestoreRunning || t.cluster.Status.Restore.State == v1alpha1.RestoreFailed {
		return errors.Errorf("the standby has no copy of its source yet: %s", printable(t.cluster.Status.Restore.Message))
	}
	if err := pr.warn(ctx, t, append(t.wayBackWarnings(), loss)); err != nil {
		return err
	}
	if err := t.patch(ctx, nil, "spec", "replicateFrom"); err != nil {
		return err
	}
	finished, err := t.sendRequest(ctx, requests.ForcePromote, "now")
	if err != nil {
		return err
	}
	// The request's outcome says what may be lost.
	var outcome string
	return pr.follow(ctx, t, func(ctx context.Context, cluster *v1alpha1.MysqlCluster) (message string, done bool, err error) {
		outcome, done, err = finished(ctx, cluster)
		return outcome, done, err
	}, func(ctx context.Context, cluster *v1alpha1.MysqlCluster) (string, bool, error) {
		return promoted(outcome)(ctx, cluster)
	})
}

// warn asks even where there is no terminal, so that a script has to say --yes to what it was told.
func (pr *promotion) warn(ctx context.Context, t *target, warnings []string) error {
	for _, warning := range warnings {
		pr.progressf("Warning: %s.", warning)
	}
	if pr.confirm.given {
		return nil
	}
	return pr.requireYes(ctx, "Promote "+t.conn.namespace+"/"+t.cluster.Name+"? Type yes to go on: ")
}

func (t *target) wayBackWarnings() (warnings []string) {
	for _, warning := range t.cluster.Status.Warnings {
		if warning.Reason == condition.ReasonNoWayBack {
			warnings = append(warnings, warning.Message)
		}
	}
	return warnings
}

// accountWarnings names the source's accounts that could not log in here. It is silent if it may not read them.
func (t *target) accountWarnings(ctx context.Context) []string {
	ofSource, _, err := t.sourceAccounts(ctx)
	if err != nil {
		return nil
	}
	pool, err := t.openAsRoot(ctx, t.cluster.Status.Leader)
	if err != nil {
		return nil
	}
	defer pool.Close()
	own, err := upstream.Accounts(ctx, pool)
	var missing []string
	for _, account := range ofSource {
		if !slices.ContainsFunc(own, func(other upstream.Account) bool { return other.User == account.User }) {
			missing = append(missing, account.String())
		}
	}
	if err != nil || len(missing) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("these accounts of the source do not exist here: %.500s. `%s` writes MysqlUsers for them", strings.Join(missing, ", "), t.commandLine("accounts"))}
}

// wayBack says how the source can follow this cluster from now on.
func (t *target) wayBack() string {
	host := t.names.LeaderService() + "." + t.conn.namespace + ".svc"
	return "To keep a way back, let the source follow " + host + ", with an account that has REPLICATION SLAVE and REPLICATION CLIENT. " +
		"A MysqlCluster takes that in spec.replicateFrom. On any other server, run: " +
		"CHANGE REPLICATION FILTER REPLICATE_WILD_IGNORE_TABLE = ('mysql.%'); " +
		fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_SSL = 1, SOURCE_AUTO_POSITION = 1; ", host, protocol.MysqlPort) +
		"START REPLICA USER = '…' PASSWORD = '…'. Put the filter in its my.cnf too"
}

// promoted is done once the cluster is no standby, and has a leader. advice ends its result.
func promoted(advice string) step {
	return func(_ context.Context, cluster *v1alpha1.MysqlCluster) (string, bool, error) {
		status := cluster.Status
		switch {
		case cluster.Spec.ReplicateFrom != nil:
			return "", false, permanentError{errors.New("something has set spec.replicateFrom again, such as a tool that applies it from Git. Remove it there")}
		case !diagnosis.SpecObserved(cluster):
			return diagnosis.WaitingForOperator, false, nil
		case meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReplicating) != nil || status.Leader == "":
			return requestProgress(status, ""), false, nil
		}
		state := " takes writes"
		if cluster.Spec.ReadOnly {
			state = " is promoted, and takes writes once spec.readOnly is removed"
		}
		return cluster.Name + state + ". Remove spec.replicateFrom from its manifest too, or applying that makes it a standby again. " +
			strings.ToUpper(advice[:min(1, len(advice))]) + advice[min(1, len(advice)):], true, nil
	}
}
