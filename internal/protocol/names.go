// Package protocol is all that the operator and the agents tell each other: the settings in the ConfigMap,
// the record in the Lease, each member's report on its pod, and the status that agents stream to their peers.
//
// Agents outlive operator upgrades, so this package only ever grows. Readers ignore fields that they do not know.
package protocol

import (
	"strconv"
	"strings"
)

// MaxMembers is the most members that a cluster can have.
const MaxMembers = 7

// Labels and annotations that the agents write.
const (
	// RoleLabel is on each pod: its Role in lower case.
	RoleLabel = "mysql.risso.dev/role"
	// ReadableLabel is "true" on the pods that the follower Service may use.
	ReadableLabel = "mysql.risso.dev/readable"
	// ReportAnnotation holds the Report on each pod.
	ReportAnnotation = "mysql.risso.dev/report"
	// RecordAnnotation holds the Record on the Lease.
	RecordAnnotation = "mysql.risso.dev/record"
	// TermAnnotation is on the leader Service, so that a late patch from an older term loses.
	TermAnnotation = "mysql.risso.dev/term"
	// LeaderSelectorKey is the key of the leader Service's selector that the leader points at itself.
	LeaderSelectorKey = "statefulset.kubernetes.io/pod-name"
)

// Keys of the ConfigMap.
const (
	SettingsKey = "settings.json"
	// MyCnfKey holds the defaults and the user's settings. The agent adds the forced ones.
	MyCnfKey = "my.cnf"
	// InitCnfKey holds the part of my.cnf that is fixed when a data folder is made.
	InitCnfKey = "init.cnf"
)

// Keys of the system Secret, and of the application's Secret.
const (
	RootPasswordKey  = "root-password"
	ClonePasswordKey = "clone-password"
	AppPasswordKey   = "password"
	// DeclarationKey holds the Declaration, while there is anything to declare.
	DeclarationKey = "declaration.json"
)

// Keys of the TLS Secret.
const (
	// The cluster's own certificate, which agents always use, as server and as client.
	CertificateKey = "tls.crt"
	PrivateKeyKey  = "tls.key"
	AuthorityKey   = "ca.crt"
	// A copy of the user's certificate, if there is one. mysqld then serves that.
	MysqlCertificateKey = "mysql.crt"
	MysqlPrivateKeyKey  = "mysql.key"
	MysqlAuthorityKey   = "mysql-ca.crt"
)

// AccountPrefix starts the name of every MySQL account that the agents keep for themselves.
const AccountPrefix = "risso_"

// Names gives the names of a cluster's objects. Its value is the name of the MysqlCluster.
type Names string

// Base names the ConfigMap, the Lease, the StatefulSet and the headless Service, among others.
// The cluster's own certificate is valid for this name.
func (n Names) Base() string { return string(n) + "-mysql" }

// SystemSecret names the Secret with the passwords of root and the system accounts.
func (n Names) SystemSecret() string { return n.Base() + "-system" }

// AppSecret names the application's Secret.
func (n Names) AppSecret() string { return n.Base() + "-app" }

// TLSSecret names the Secret with the members' certificates.
func (n Names) TLSSecret() string { return n.Base() + "-tls" }

// LeaderService names the Service that takes writes.
func (n Names) LeaderService() string { return string(n) + "-leader" }

// Pod names a member.
func (n Names) Pod(ordinal int) string { return n.Base() + "-" + strconv.Itoa(ordinal) }

// AllPods names every member that a cluster can have.
func (n Names) AllPods() []string {
	pods := make([]string, MaxMembers)
	for ordinal := range pods {
		pods[ordinal] = n.Pod(ordinal)
	}
	return pods
}

// Ordinal returns the number that ends a member's name, or -1.
func Ordinal(pod string) int {
	ordinal, err := strconv.Atoi(pod[strings.LastIndexByte(pod, '-')+1:])
	if err != nil {
		return -1
	}
	return ordinal
}
