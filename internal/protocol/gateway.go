package protocol

import "time"

// The layout of a gateway's pod, which runs `mysql-operator gateway --cluster=NAME`. It listens on MysqlPort and
// ProxyReadPort, and serves its probes, metrics and GatewayStats on ProbePort.
const (
	// GatewayTLSDir is where the gateway's Secret is mounted. Its AuthorityKey holds the CAs of the members' certificates.
	GatewayTLSDir = "/etc/risso/tls"
	// GatewayMemoryEnv holds the container's memory limit in bytes, from which the gateway derives its limit of sessions.
	GatewayMemoryEnv = "RISSO_MEMORY_LIMIT"
	// GatewayDrainTime is how long a stopping gateway takes at most to close its sessions.
	GatewayDrainTime = 30 * time.Second
)

// What an agent serves to the gateways, on ProbePort.
const (
	// GatewayParameter, in the query of RoutePath and CheckInPath, is a random name for one run of a gateway.
	GatewayParameter = "gateway"
	// CheckInPath takes a POST by which a gateway says that it is alive. ParkedParameter is the last Parking.ID of this
	// agent that the gateway has carried out.
	CheckInPath     = "/v1/gateway/check-in"
	ParkedParameter = "parked"
	// CheckInInterval is how often a gateway checks in with each agent.
	CheckInInterval = time.Second
	// AuditPath serves a new Audit.
	AuditPath = "/v1/gateway/audit"
)

// GatewaySettings is the part of spec.gateway that reaches the gateways through the agents, so that changing it
// replaces no gateway.
type GatewaySettings struct {
	Enabled bool `json:"enabled,omitempty"`
	// HandoverGrace is how long a parking waits for transactions to end.
	HandoverGrace time.Duration `json:"handoverGrace,omitempty"`
	// RSALogin makes the gateway ask clients without TLS for their password too.
	RSALogin bool `json:"rsaLogin,omitempty"`
}

// GatewayRoute is the part of a Route that only the gateways read.
type GatewayRoute struct {
	Settings GatewaySettings `json:"settings,omitzero"`
	// Run names the current run of mysqld, and is empty while there is none. A connection's ID means something only
	// within one run.
	Run string `json:"run,omitempty"`
	// Writable and Readable stand in for those of the Route, which a handover takes from HAProxy earlier.
	Writable bool `json:"writable,omitempty"`
	Readable bool `json:"readable,omitempty"`
	// Online is true while mysqld keeps its clients' sessions open.
	Online bool `json:"online,omitempty"`
	// ClientCertificates is true if an account may require a client's certificate. Only mysqld can check that, so the
	// gateway must then leave TLS alone.
	ClientCertificates bool    `json:"clientCertificates,omitempty"`
	Parking            Parking `json:"parking,omitzero"`
}

// Parking tells the gateways that members are about to close their sessions. A gateway stops each session there at its
// next transaction boundary, asks for an Audit, and then checks in.
type Parking struct {
	// ID is new for each request of an agent. Zero asks for nothing.
	ID   uint64   `json:"id"`
	Pods []string `json:"pods"`
	// Term is the term of a leader that is handing over. Its request is void once a later term has a leader.
	Term uint64 `json:"term,omitempty"`
}

// Audit lists, by connection ID, the sessions that hold what neither their statements nor the server's session trackers
// need show, because a stored program took it.
type Audit struct {
	Run           string   `json:"run"`
	Locks         []uint32 `json:"locks,omitempty"`
	UserVariables []uint32 `json:"userVariables,omitempty"`
}

// GatewayStats is what one gateway serves at StatsPath.
type GatewayStats struct {
	Sessions int `json:"sessions"`
	// Pinned counts each pinned session once, under the first reason that it had.
	Pinned map[Pin]int `json:"pinned,omitempty"`
}
