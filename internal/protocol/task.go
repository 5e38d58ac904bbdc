package protocol

import "time"

// What every Job expects of its pod, beside AgentDir and TempDir.
const (
	// JobDir holds its input. For `mysql-operator check`, that is the my.cnf to try, under MyCnfKey.
	JobDir = "/etc/risso"
	// ResultPath is the container's termination message, which Kubernetes cuts at 4096 bytes.
	ResultPath = "/dev/termination-log"
)

// What `mysql-operator job` expects of its pod, beside the folders of a member's.
const (
	// TaskKey is the file in JobDir that holds the Task.
	TaskKey = "task.json"
	// StorageDir is the storage's claim, if it is no object store.
	StorageDir = "/mnt/risso-storage"

	// ClonePasswordEnv, AuthorityEnv and MysqlAuthorityEnv give a backup its way into the members.
	ClonePasswordEnv  = "RISSO_CLONE_PASSWORD"
	AuthorityEnv      = "RISSO_CA"
	MysqlAuthorityEnv = "RISSO_MYSQL_CA"

	// ProgressAnnotation says on the Lease how far a restore has come. No member uses the Lease until that has ended.
	ProgressAnnotation = "mysql.risso.dev/restore-progress"

	// Latest is the Until that replays the whole archive.
	Latest = "latest"
)

// Task is the work of one Job. Exactly one of Backup, Plan, Restore and Purge is set.
type Task struct {
	Location
	// Path is <namespace>/<cluster>/<history>/<backup>. A Plan's may end after the cluster or the history.
	Path string `json:"path"`

	Backup  *BackupTask  `json:"backup,omitempty"`
	Plan    *PlanTask    `json:"plan,omitempty"`
	Restore *RestoreTask `json:"restore,omitempty"`
	Purge   bool         `json:"purge,omitempty"`
}

// BackupTask clones a member, proves the copy and stores it.
type BackupTask struct {
	// Donors are the hosts to try, in order.
	Donors []string `json:"donors"`
	// Leader is the host of whichever member leads.
	Leader string `json:"leader"`
	// Image is the Job's own, before any registry is put in front.
	Image   string `json:"image"`
	MyCnf   string `json:"myCnf"`
	InitCnf string `json:"initCnf"`
	// Keep is how many automatic backups stay, this one included. It is zero for one that a person asked for.
	Keep int `json:"keep,omitempty"`
}

// PlanTask finds the backup that a restore starts from. It needs no mysqld.
type PlanTask struct {
	// Until is a time in RFC 3339, or Latest. Empty means a named backup alone, and otherwise Latest.
	Until string `json:"until,omitempty"`
}

// RestoreTask fills the first member's volume.
type RestoreTask struct {
	// Until is as in PlanTask.
	Until string `json:"until,omitempty"`
	// Cluster is the new cluster.
	Cluster        Names  `json:"cluster"`
	MyCnf          string `json:"myCnf"`
	AllowDowngrade bool   `json:"allowDowngrade,omitempty"`
}

// Result is a Job's last word.
type Result struct {
	// Failure says why the task was not done. It is empty on success.
	Failure string `json:"failure"`
	// Final is set if the same task would fail again, as on damaged data.
	Final bool `json:"final,omitempty"`

	// Path is the backup that was taken, chosen or restored.
	Path string `json:"path,omitempty"`
	// Image and InitCnf are what that backup was made with.
	Image   string `json:"image,omitempty"`
	InitCnf string `json:"initCnf,omitempty"`
	// Version is that of the mysqld that last ran on the data.
	Version string `json:"version,omitempty"`
	// GTIDs is what the backup, or the restored data, holds. It ends in "..." if it had to be cut short.
	GTIDs string `json:"gtids,omitempty"`
	// Size is the stored backup's, in bytes.
	Size int64 `json:"size,omitempty"`
	// Until is the moment that a plan will reach, or that a restore has.
	Until time.Time `json:"until,omitzero"`

	// PrunedBefore is the folder of the oldest automatic backup that was kept, if those before it are gone.
	PrunedBefore string `json:"prunedBefore,omitempty"`
	// Damaged lists the folders of the first few backups that pruning found damaged.
	Damaged []string `json:"damaged,omitempty"`
	// Warning is about something that did not keep the task from being done.
	Warning string `json:"warning,omitempty"`
}
