package names

// The containers that the operator puts into pods, and the volume with a member's data.
const (
	// MysqlContainer runs the agent and mysqld in a member's pod, and does the work in a Job's pod.
	MysqlContainer = "mysql"
	// InstallContainer is the init container that copies the agent into the pod.
	InstallContainer  = "install-agent"
	ExporterContainer = "metrics"
	HAProxyContainer  = "haproxy"
	GatewayContainer  = "gateway"
	// ProxySidecarContainer tells HAProxy which member leads, and which may be read.
	ProxySidecarContainer = "guide"

	DataVolume = "data"
)
