package protocol

import "time"

// Location says where backups and the archive are stored. It has one field for each kind of object store, and at
// most one is set. With none, the storage is the volume that is mounted at StorageDir.
type Location struct {
	S3 *S3 `json:"s3,omitempty"`
}

// S3 is a place in an S3-compatible object store. The operator copies it from the spec into a Task for a Job, or into
// the Settings for the agents.
type S3 struct {
	Bucket string `json:"bucket"`
	Prefix string `json:"prefix,omitempty"`
	// Endpoint is a URL. Empty means AWS.
	Endpoint       string `json:"endpoint,omitempty"`
	Region         string `json:"region,omitempty"`
	ForcePathStyle bool   `json:"forcePathStyle,omitempty"`
	// WorkloadIdentity allows credentials from the pod's environment, such as an IAM role. Without it, only the
	// credentials from a Secret are used.
	WorkloadIdentity bool `json:"workloadIdentity,omitempty"`
}

// The keys of a storage's Secret. The operator passes their values to a Job as environment variables, and to the agents
// in the system Secret. In both places they have the names that StorageKey returns.
const (
	AccessKeyIDKey     = "AWS_ACCESS_KEY_ID"
	SecretAccessKeyKey = "AWS_SECRET_ACCESS_KEY"
	SessionTokenKey    = "AWS_SESSION_TOKEN"
)

// StorageKeys lists the keys of a storage's Secret. The first two are required.
func StorageKeys() []string {
	return []string{AccessKeyIDKey, SecretAccessKeyKey, SessionTokenKey, AuthorityKey}
}

// StorageKey returns the name under which a key of a storage's Secret is passed on.
func StorageKey(key string) string {
	if key == AuthorityKey {
		key = "CA"
	}
	return "RISSO_STORAGE_" + key
}

// Archiving is the part of the Settings that asks the leader to copy its binlog to an object store.
type Archiving struct {
	S3 S3 `json:"s3"`
	// Path is <namespace>/<cluster>. The leader appends Record.History to it.
	Path string `json:"path"`
}

// ArchivingAt returns the request to archive under this path of the location. It is zero for a volume, which the
// agents do not mount.
func (l Location) ArchivingAt(path string) Archiving {
	if l.S3 == nil {
		return Archiving{}
	}
	return Archiving{S3: *l.S3, Path: path}
}

// Location returns where the archive is stored.
func (a Archiving) Location() Location { return Location{S3: &a.S3} }

// ArchiveReport is the state of the binlog archive. The leader's agent puts it in its Report, and the operator shows it
// in the cluster's status.
type ArchiveReport struct {
	// From and Until bound the newest window for point-in-time recovery. They are zero if there is no such window.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// NoBackup is true while there is no backup for the archive to start from.
	NoBackup bool `json:"noBackup,omitempty"`
	// Gap is true if transactions are missing between the newest backup and the newest part of the archive.
	Gap bool `json:"gap,omitempty"`
	// Behind is true while transactions have waited over a minute to be archived, although nothing has failed.
	Behind bool `json:"behind,omitempty"`
	// Failure says why the last attempt to archive failed.
	Failure string `json:"failure,omitempty"`
	// DiskLow is true while the leader's volume is nearly full.
	DiskLow bool `json:"diskLow,omitempty"`
}
