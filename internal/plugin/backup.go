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
)

func (p *plugin) backupCommand() *cobra.Command {
	command := &cobra.Command{Use: "backup [CLUSTER]", Short: "Take a backup now; retention never removes it", Args: cobra.MaximumNArgs(1)}
	o := p.newOperation(command, 24*time.Hour)
	name := command.Flags().String("name", "", "name of the MysqlBackup; by default the cluster's, with the time")
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		if t.cluster.Spec.Backup.Storage == nil {
			return errors.Errorf("the cluster %s has nowhere to put a backup: set spec.backup.storage", t.cluster.Name)
		}
		backup := &v1alpha1.MysqlBackup{Spec: v1alpha1.MysqlBackupSpec{ClusterName: t.cluster.Name}}
		if backup.Namespace, backup.Name = t.namespace, *name; *name == "" {
			backup.GenerateName = t.cluster.Name + time.Now().UTC().Format("-20060102-1504-")
		}
		if err := t.api.Create(command.Context(), backup); err != nil {
			return errors.Wrap(err, "creating the MysqlBackup")
		}
		o.Backup = backup.Name
		p.tell("created the MysqlBackup %s", backup.Name)
		return o.follow(command.Context(), t, func(ctx context.Context) (string, bool, error) { return t.backupProgress(ctx, backup.Name) })
	})
}

func (t *target) backupProgress(ctx context.Context, name string) (string, bool, error) {
	var backup v1alpha1.MysqlBackup
	switch err := t.get(ctx, name, &backup); {
	case apierrors.IsNotFound(err):
		return "", false, failure{errors.Errorf("the MysqlBackup %s was deleted", name)}
	case err != nil:
		return "", false, errors.WithStack(err)
	case backup.Status.State == "":
		return unseen, false, nil
	case backup.Status.State == v1alpha1.BackupFailed:
		return "", false, failure{errors.New(backup.Status.Message)}
	case backup.Status.State == v1alpha1.BackupSucceeded:
		size := humanize.IBytes(uint64(backup.Status.SizeBytes))
		return fmt.Sprintf("%s succeeded, with %s at %s: %s", name, size, backup.Status.Path, backup.Status.Message), true, nil
	}
	return backup.Status.Message, false, nil
}
