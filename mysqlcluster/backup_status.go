package mysqlcluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// This is what a cluster's status says of its backups and its archive.

const (
	reasonArchiveStarting = "Starting"
	reasonSecretMissing   = "SecretMissing"
)

// backupFault says why no backup can be taken now, if none can.
func (c *Cluster) backupFault() *fault {
	if f := c.storageFault(); f != nil {
		return f
	}
	if _, donors := c.donors(); len(donors) == 0 || c.historyPath() == "" {
		return faultf("NoHealthyMember", "no member is healthy enough to be copied")
	}
	return nil
}

// archiveReport returns the leader's, which a new leader does not have at once.
func (c *Cluster) archiveReport() *protocol.ArchiveReport {
	leader, _ := c.members.find(isLeader)
	return leader.report.Archive
}

// archiveCondition returns false if nothing is known beyond what the status says.
func (c *Cluster) archiveCondition() (archived bool, why fault, known bool) {
	report, secret := c.archiveReport(), c.storageFault()
	switch {
	case secret != nil && (report == nil || report.Failure != "" && !report.DiskLow):
		return false, *secret, true
	case report == nil:
		// After a change of leader the last word stands, unless that was about the Secret.
		last := c.storedCondition(v1alpha1.ConditionBinlogsArchived).Reason
		return false, fault{reasonArchiveStarting, "waiting for a leader to look at the storage"},
			last == "" || last == reasonSecretMissing || last == ReasonInvalidSecret
	case report.DiskLow && (report.Failure != "" || report.Behind):
		return false, *faultf("DiskFilling", "the leader's volume is nearly full, so binlogs expire whether or not they are archived. "+
			"Raise spec.persistence.size, and see to the storage: %s", archiveDelay(report)), true
	case report.Failure != "":
		return false, *faultf("StorageFailing", "writes go on, and the leader keeps its binlogs while its volume has room: %s", archiveDelay(report)), true
	case report.Gap:
		return false, fault{"Gap", "binlogs after the newest backup are missing, and the leader no longer has them. Take a backup to close the gap"}, true
	case report.Behind:
		return false, fault{"Behind", archiveDelay(report)}, true
	case report.NoBackup:
		return true, fault{"Current", "the archive is current, but nothing can be restored until there is a backup"}, true
	}
	return true, fault{"Current", "the archive is current"}, true
}

func archiveDelay(report *protocol.ArchiveReport) string {
	if report.Failure == "" {
		return "transactions have waited for over a minute to be archived"
	}
	return sentence(report.Failure)
}

func (c *Cluster) backupStatus() v1alpha1.BackupStatus {
	status := c.Status.Backup
	if c.Spec.Backup.Storage == nil {
		status.Path = ""
	} else if path := c.historyPath(); path != "" {
		status.Path = path
	}
	for _, backup := range c.Observed.Backups {
		if done := backup.Status.CompletionTime; backup.Status.State == v1alpha1.BackupSucceeded && done.After(status.LastSuccessTime.Time) {
			status.LastSuccessTime = done
		}
	}
	switch report := c.archiveReport(); {
	case !c.archives():
		status.RestorableFrom, status.RestorableUntil = metav1.Time{}, metav1.Time{}
	// A leader that has never reached the storage does not know the window.
	case report != nil && (report.Failure == "" || !report.Until.IsZero()):
		status.RestorableFrom, status.RestorableUntil = metav1.NewTime(report.From), metav1.NewTime(report.Until)
	}
	return status
}
