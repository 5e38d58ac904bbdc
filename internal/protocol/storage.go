package protocol

import "time"

// Location says where backups and the archive are stored. It has one field for each kind of object store, and at
// most one is set. With none, the storage is the volume that is mounted at StorageDir.
type Location struct {
	S3 *S3 `json:"s3,omitempty"`
}

// S3 is a place in an object store.
type S3 struct {
	Bucket string `json:"bucket"`
	Prefix string `json:"prefix,omitempty"`
	// Endpoint is a URL. Empty means AWS.
	Endpoint       string `json:"endpoint,omitempty"`
	Region         string `json:"region,omitempty"`
	ForcePathStyle bool   `json:"forcePathStyle,omitempty"`
	// WorkloadIdentity has the pod's surroundings asked for credentials. Without it, only a Secret's are used.
	WorkloadIdentity bool `json:"workloadIdentity,omitempty"`
}

// Keys of a storage's Secret. A Job gets them as variables, and the agents in the system Secret, both under StorageKey.
const (
	AccessKeyIDKey     = "AWS_ACCESS_KEY_ID"
	SecretAccessKeyKey = "AWS_SECRET_ACCESS_KEY"
	SessionTokenKey    = "AWS_SESSION_TOKEN"
)

// StorageKeys lists them, the two that are required first.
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

// Archiving asks the leader to copy its binlog to an object store.
type Archiving struct {
	S3 S3 `json:"s3"`
	// Path is <namespace>/<cluster>. The history is added to it.
	Path string `json:"path"`
}

// Location returns where the archive is stored.
func (a Archiving) Location() Location { return Location{S3: &a.S3} }

// ArchiveReport is what a leader knows of the archive.
type ArchiveReport struct {
	// From and Until bound the newest span in which any moment can be restored. They are zero if there is none.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// NoBackup is true while there is no backup for the archive to start from.
	NoBackup bool `json:"noBackup,omitempty"`
	// Gap is true if transactions are missing between the newest backup and the newest part of the archive.
	Gap bool `json:"gap,omitempty"`
	// Behind is true while transactions have waited for over a minute, although nothing fails.
	Behind bool `json:"behind,omitempty"`
	// Failure says why the last attempt failed.
	Failure string `json:"failure,omitempty"`
	// DiskLow is true while the leader's volume is nearly full.
	DiskLow bool `json:"diskLow,omitempty"`
}
