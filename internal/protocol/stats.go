package protocol

// Stats holds the figures that change too often for a Report. Each agent serves them at StatsPath, and the plugin reads
// them.
type Stats struct {
	// LagSeconds is how far a follower is behind the leader. It is nil on any other member, and until the follower has
	// caught up once.
	LagSeconds *float64 `json:"lagSeconds,omitempty"`
	// SourceLagSeconds is how far a standby is behind its source. It is nil on any member but a standby's leader.
	SourceLagSeconds *float64 `json:"sourceLagSeconds,omitempty"`
	// Transactions is how many transactions the member has executed or received, or zero while mysqld is down.
	Transactions int64 `json:"transactions"`
	// VolumeUsedBytes and VolumeFreeBytes are both zero if the volume's size is not known.
	VolumeUsedBytes uint64 `json:"volumeUsedBytes"`
	VolumeFreeBytes uint64 `json:"volumeFreeBytes"`
}
