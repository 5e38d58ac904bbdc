package plugin

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/plugin/diagnosis"
)

func (p *plugin) backupCommand() *cobra.Command {
	command := &cobra.Command{Use: "backup [CLUSTER]", Short: "Take a backup now, which the retention policy never deletes", Args: cobra.MaximumNArgs(1)}
	o := p.newOperation(command, 24*time.Hour)
	name := command.Flags().String("name", "", "name of the MysqlBackup; by default the cluster's name and the time")
	return p.verb(command, func(ctx context.Context, t *target, _ []string) error {
		if t.cluster.Spec.Backup.Storage == nil {
			return errors.Errorf("the cluster %s has nowhere to put a backup: set spec.backup.storage", t.cluster.Name)
		}
		backup := &v1alpha1.MysqlBackup{Spec: v1alpha1.MysqlBackupSpec{ClusterName: t.cluster.Name}}
		backup.Namespace, backup.Name = t.conn.namespace, *name
		if *name == "" {
			backup.GenerateName = t.cluster.Name + time.Now().UTC().Format("-20060102-1504-")
		}
		if err := t.conn.api.Create(ctx, backup); err != nil {
			return errors.Wrap(err, "creating the MysqlBackup")
		}
		o.result.Backup = backup.Name
		p.progressf("created the MysqlBackup %s", backup.Name)
		return o.follow(ctx, t, backupFinished(t.conn, backup.Name))
	})
}

// backupFinished is done once the MysqlBackup with this name has succeeded.
func backupFinished(conn *connection, name string) step {
	return func(ctx context.Context, _ *v1alpha1.MysqlCluster) (string, bool, error) {
		var backup v1alpha1.MysqlBackup
		err := conn.get(ctx, name, &backup)
		switch {
		case apierrors.IsNotFound(err):
			return "", false, permanentError{errors.Errorf("the MysqlBackup %s was deleted", name)}
		case err != nil:
			return "", false, errors.WithStack(err)
		case backup.Status.State == "":
			return diagnosis.WaitingForOperator, false, nil
		case backup.Status.State == v1alpha1.BackupFailed:
			return "", false, permanentError{errors.New(backup.Status.Message)}
		case backup.Status.State == v1alpha1.BackupSucceeded:
			size := humanize.IBytes(uint64(backup.Status.SizeBytes))
			return fmt.Sprintf("%s succeeded, with %s at %s: %s", name, size, backup.Status.Path, backup.Status.Message), true, nil
		}
		return backup.Status.Message, false, nil
	}
}
