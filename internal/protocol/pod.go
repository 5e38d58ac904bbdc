package protocol

import "time"

// What the agent expects of its pod.
const (
	// AgentDir is an emptyDir, into which `mysql-operator install DIR` copies the binary.
	AgentDir = "/opt/risso"
	// AgentPath runs as `mysql-operator agent --cluster=NAME`.
	AgentPath = AgentDir + "/mysql-operator"
	// VolumeDir is the member's claim. mysqld's data is in a folder below it.
	VolumeDir = "/var/lib/mysql"
	// RunDir is an emptyDir in memory, because it holds keys.
	RunDir = "/var/run/mysqld"
	// SocketPath is mysqld's socket.
	SocketPath = RunDir + "/mysqld.sock"
	// TempDir is an emptyDir on disk.
	TempDir = "/tmp"
	// ExporterDir is an emptyDir in memory that is there only with the exporter, which sees no other volume.
	ExporterDir = "/var/run/exporter"
	// ExporterConfigName is the option file in it, which `install --exporter-dir` writes before either container starts.
	ExporterConfigName = "my.cnf"

	PodNameEnv      = "POD_NAME"
	PodNamespaceEnv = "POD_NAMESPACE"
	PodIPEnv        = "POD_IP"

	MysqlPort = 3306
	// AdminPort is mysqld's port for the agent and for replication, because it answers when max_connections is used up.
	// Clients whose commits wait for a follower would otherwise take the connection that the follower needs.
	// MySQL's usual 33062 is among the ports that Linux gives to outgoing connections, and one of those would keep mysqld down.
	AdminPort = 7305
	// PeerPort carries the agents' streams, over mutual TLS.
	PeerPort = 7306
	// ProbePort serves the probes, the metrics and the Route, over plain HTTP. None of it is secret, or changes anything.
	ProbePort = 7307
	// ExporterPort is mysqld_exporter's.
	ExporterPort = 9104

	// LivenessPath answers as long as the agent runs, whatever mysqld is doing.
	LivenessPath  = "/healthz"
	ReadinessPath = "/readyz"
	MetricsPath   = "/metrics"
	StatsPath     = "/v1/vitals"
	RoutePath     = "/v1/route"

	// GracePeriod is the time that the agent may take to hand over and to stop mysqld.
	GracePeriod = 60 * time.Second
)
