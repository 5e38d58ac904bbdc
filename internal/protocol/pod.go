package protocol

import "time"

// The layout of a member's pod. The operator renders the pod with these paths, variables and ports, and the agent
// relies on them.
const (
	// AgentDir is an emptyDir, into which `mysql-operator install DIR` copies the binary.
	AgentDir = "/opt/risso"
	// AgentPath is the copied binary. The container runs it as `mysql-operator agent --cluster=NAME`.
	AgentPath = AgentDir + "/mysql-operator"
	// VolumeDir is where the member's PVC is mounted. mysqld's data directory is below it.
	VolumeDir = "/var/lib/mysql"
	// RunDir is an emptyDir for mysqld's socket and option files. It is in memory, because it also holds private keys.
	RunDir = "/var/run/mysqld"
	// SocketPath is mysqld's socket.
	SocketPath = RunDir + "/mysqld.sock"
	// TempDir is an emptyDir on disk.
	TempDir = "/tmp"
	// ExporterDir is an emptyDir in memory, which exists only if mysqld_exporter is enabled. It is the only volume that
	// the exporter mounts.
	ExporterDir = "/var/run/exporter"
	// ExporterConfigName is the exporter's option file in ExporterDir. `install --exporter-dir` writes it before the
	// agent or the exporter starts.
	ExporterConfigName = "my.cnf"

	// These variables tell the agent which pod it runs in.
	PodNameEnv      = "POD_NAME"
	PodNamespaceEnv = "POD_NAMESPACE"
	PodIPEnv        = "POD_IP"
	// ExporterCollectorsEnv lists the collectors of the pod's exporter, with commas, so that the agent can grant what
	// they need. It is not in the Settings, because each pod keeps the collectors that it was made with.
	ExporterCollectorsEnv = "RISSO_EXPORTER_COLLECTORS"

	// MysqlPort is mysqld's port for clients and clones.
	MysqlPort = 3306
	// AdminPort is mysqld's administrative port. The agent and replication use it, because it accepts connections when
	// max_connections is used up. Otherwise, clients whose commits wait for a follower could take the connection that
	// the follower needs in order to acknowledge them.
	//
	// It is not MySQL's usual 33062. Linux may give that port to an outgoing connection, and mysqld could then not
	// start.
	AdminPort = 7305
	// PeerPort is where the agents stream their Status to each other, over mutual TLS.
	PeerPort = 7306
	// ProbePort serves the paths below over plain HTTP. Nothing that it serves is secret. The most that a request
	// can do is to make a handover wait for a gateway, for a bounded time.
	ProbePort = 7307
	// RelayPort is where mysqld reads from the agent's relay. SourcePort leads to a standby's source, for the plugin. Both
	// are on loopback only.
	RelayPort  = 7308
	SourcePort = 7309
	// ExporterPort is where mysqld_exporter serves its metrics.
	ExporterPort = 9104
	// ProxyMetricsPort is HAProxy's HTTP port, in the proxies' pods. It is for the kubelet's probes and for Prometheus.
	ProxyMetricsPort = 8404

	// LivenessPath succeeds as long as the agent runs, whatever mysqld is doing.
	LivenessPath  = "/healthz"
	ReadinessPath = "/readyz"
	MetricsPath   = "/metrics"
	// StatsPath serves the Stats.
	StatsPath = "/v1/vitals"
	// RoutePath streams the Route.
	RoutePath = "/v1/route"

	// GracePeriod is how long the agent of a deleted pod may take to hand over and to stop mysqld.
	GracePeriod = 60 * time.Second
)

// The values of the key "logger" in the log records that come from mysqld. The support bundle goes by them.
const (
	ErrorLogName = "mysqld"
	SlowLogName  = "slow-log"
)
