package protocol

// Stats is what changes too often to stand in a Report. An agent gives it to whoever asks.
type Stats struct {
	// LagSeconds is how far a follower is behind. It is nil on others, and until the follower has caught up once.
	LagSeconds *float64 `json:"lagSeconds,omitempty"`
	// Transactions is how many it has executed or received, or zero while mysqld is down.
	Transactions int64 `json:"transactions"`
	// The volume's bytes are both zero if they are not known.
	VolumeUsedBytes uint64 `json:"volumeUsedBytes"`
	VolumeFreeBytes uint64 `json:"volumeFreeBytes"`
}
