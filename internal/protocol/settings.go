package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Settings is what the operator asks of the agents. They watch it, so a change needs no restart.
type Settings struct {
	// Replicas is how many members the spec asks for.
	Replicas int `json:"replicas"`
	// Pods is how many the StatefulSet runs. It is more than Replicas until the pods above have left the record.
	Pods int `json:"pods"`

	Database string `json:"database"`
	User     string `json:"user"`

	ElectionTimeout time.Duration `json:"electionTimeout"`
	StallTimeout    time.Duration `json:"stallTimeout"`
	MaxLag          time.Duration `json:"maxLag"`
	AutoRebuild     bool          `json:"autoRebuild"`

	// Cordoned lists the pods whose node is cordoned.
	Cordoned []string `json:"cordoned,omitempty"`
	// StepDown names a leader that is to hand over, because a rollout will replace its pod.
	StepDown string `json:"stepDown,omitempty"`
	// Requests holds at most one of each type. The agents act once on each ID, and answer in the Record.
	Requests []Request `json:"requests,omitempty"`
	// Reconfigure names the one member that may now apply my.cnf to its running server.
	Reconfigure Reconfiguration `json:"reconfigure,omitzero"`
	// Archiving is zero unless the binlog is to be archived.
	Archiving Archiving `json:"archiving,omitzero"`

	// Features lists those that every member knows. Each field below counts only while its feature is listed.
	Features []Feature `json:"features,omitempty"`
	// MaxBacklog is how long the quickest successor may need to catch up before commits are slowed. With zero, they are
	// slowed only for a handover.
	MaxBacklog time.Duration `json:"maxBacklog,omitempty"`
	// HandoverWait is how long a handover that is in no hurry waits for a long write.
	HandoverWait time.Duration `json:"handoverWait,omitempty"`
	// MinCopies is how many members must hold a write before it succeeds, however many are left.
	MinCopies int `json:"minCopies,omitempty"`
}

// Reconfiguration asks a member to apply the dynamic settings of my.cnf. It answers with Config or RestartFor.
type Reconfiguration struct {
	Pod string `json:"pod"`
	// Config is the ConfigHash of that my.cnf.
	Config string `json:"config"`
	// MemoryLimit is the container's, in bytes, or zero if it has none.
	MemoryLimit int64 `json:"memoryLimit,omitempty"`
}

// Request returns the request of this type.
func (s Settings) Request(kind RequestType) (Request, bool) {
	for _, request := range s.Requests {
		if request.Type == kind {
			return request, true
		}
	}
	return Request{}, false
}

// ConfigHash identifies the text of a my.cnf.
func ConfigHash(myCnf string) string {
	sum := sha256.Sum256([]byte(myCnf))
	return hex.EncodeToString(sum[:8])
}
