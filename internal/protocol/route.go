package protocol

import "time"

// The layout of a proxy's pod. The operator renders the pod and HAProxy's configuration with these, and the proxy
// sidecar relies on them.
const (
	// ProxyReadPort is the port for reads, of HAProxy and of the gateway. Their port for writes is MysqlPort.
	ProxyReadPort = 3307
	// ProxyDir is an emptyDir that HAProxy shares with the proxy sidecar.
	// The sidecar runs as `mysql-operator guide --cluster=NAME`.
	ProxyDir = "/var/run/haproxy"
	// ProxySocketPath is the socket on which HAProxy takes runtime commands.
	ProxySocketPath = ProxyDir + "/admin.sock"
	// ProxyDrainTime lets every kube-proxy learn that a pod is stopping, before the pod stops listening.
	ProxyDrainTime = 5 * time.Second
	// ProxyDrainPath, on the sidecar's ProbePort, answers after ProxyDrainTime and does nothing else.
	ProxyDrainPath = "/drain"

	// ProxyWriter is the leader's backend and server name in HAProxy.
	ProxyWriter = "writes/leader"
	// ProxyReader, followed by an ordinal, is the backend and server name of a member that takes reads.
	ProxyReader = "reads/member"
)

// Route says which clients a member accepts. Each agent streams it from RoutePath, to each gateway, and to each proxy
// sidecar, which steers HAProxy with it. Every message replaces the previous one.
type Route struct {
	// Namespace and Pod identify the sender, so that the sidecar notices when another pod has been given a member's old
	// IP address.
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	// Term is the term in which the member leads, or zero if it does not lead.
	Term uint64 `json:"term,omitempty"`
	// Writable and Readable say whether the member accepts new sessions for writes and for reads.
	Writable bool `json:"writable,omitempty"`
	Readable bool `json:"readable,omitempty"`
	// Peers holds the other members' addresses, which DNS may take half a minute to learn.
	Peers []string `json:"peers,omitempty"`
	// Timeout is how long this route stays valid if no further message arrives.
	Timeout time.Duration `json:"timeout"`
	// Gateway is nil from an agent that lacks the feature of that name.
	Gateway *GatewayRoute `json:"gateway,omitempty"`
}
