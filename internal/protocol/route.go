package protocol

import "time"

// What a proxy's pod has.
const (
	// ProxyReadPort takes the reads. The writes come to MysqlPort.
	ProxyReadPort = 3307
	// ProxyDir is an emptyDir that HAProxy shares with its guide, which runs as `mysql-operator guide --cluster=NAME`.
	ProxyDir = "/var/run/haproxy"
	// ProxySocketPath takes HAProxy's runtime commands.
	ProxySocketPath = ProxyDir + "/admin.sock"

	// ProxyWriter is HAProxy's name for the leader. ProxyReader, followed by an ordinal, is its name for a member that is read.
	ProxyWriter = "writes/leader"
	ProxyReader = "reads/member"
)

// Route is what an agent streams to the proxies. Each one replaces the last.
type Route struct {
	// Namespace and Pod tell a member from a stranger that has been given its old address.
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	// Term is the one in which it leads, or zero.
	Term uint64 `json:"term,omitempty"`
	// Writable and Readable say whether it takes new sessions for that.
	Writable bool `json:"writable,omitempty"`
	Readable bool `json:"readable,omitempty"`
	// Peers holds the other members' addresses, which DNS may take half a minute to learn.
	Peers []string `json:"peers,omitempty"`
	// Timeout is the silence after which all this no longer holds.
	Timeout time.Duration `json:"timeout"`
}
