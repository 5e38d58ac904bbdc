package protocol

import (
	"maps"
	"slices"
)

// Pin is a reason why the gateway cannot move a session to another member. It is a label in the metrics.
type Pin string

// The reasons that come from how a client has logged in.
const (
	PinNoTLS              Pin = "NoTLS"
	PinAuthPlugin         Pin = "AuthPlugin"
	PinClientCertificates Pin = "ClientCertificates"
	PinOldAgent           Pin = "OldAgent"
)

// The reasons that come from what a session has done.
const (
	PinTemporaryTable Pin = "TemporaryTable"
	PinUserVariable   Pin = "UserVariable"
	PinNamedLock      Pin = "NamedLock"
	PinInstanceLock   Pin = "InstanceLock"
	PinTextPrepare    Pin = "TextPrepare"
	PinHandler        Pin = "Handler"
	PinXA             Pin = "XA"
	PinRole           Pin = "Role"
	PinConnectionID   Pin = "ConnectionID"
	PinSystemVariable Pin = "SystemVariable"
	PinReplication    Pin = "Replication"
	PinTooMuchState   Pin = "TooMuchState"
	PinUnknownState   Pin = "UnknownState"
)

// Pins returns every reason.
func Pins() []Pin { return slices.Sorted(maps.Keys(pinExplanations())) }

// Explain says what the reason means, and what would let such sessions move. It is empty for a newer release's reason.
func (p Pin) Explain() string { return pinExplanations()[p] }

func pinExplanations() map[Pin]string {
	return map[Pin]string{
		PinNoTLS:              "the client uses no TLS. Turn TLS on in the client, or set spec.gateway.rsaLogin",
		PinAuthPlugin:         "the login did not reveal a password. Give the account the plugin caching_sha2_password",
		PinClientCertificates: "some account has REQUIRE X509, ISSUER, SUBJECT or CIPHER, so all TLS is passed through. Lock it, or limit it to one address",
		PinOldAgent:           "the member's agent is too old. The rollout replaces it",
		PinTemporaryTable:     "it has created a temporary table",
		PinUserVariable:       "it has used a user variable, such as @a",
		PinNamedLock:          "it has taken a named lock, as with GET_LOCK",
		PinInstanceLock:       "it has run LOCK INSTANCE, or FLUSH TABLES with a lock",
		PinTextPrepare:        "it has run the SQL statement PREPARE. A driver's prepared statements do move",
		PinHandler:            "it has run HANDLER",
		PinXA:                 "it has run an XA statement",
		PinRole:               "it has run SET ROLE or SET RESOURCE GROUP. Give the account default roles instead",
		PinConnectionID:       "it has read CONNECTION_ID(), which a move would change",
		PinSystemVariable:     "it has set a variable that cannot be carried, such as timestamp or gtid_next",
		PinReplication:        "it reads the binlog, or a clone. Connect it to the leader Service",
		PinTooMuchState:       "its prepared statements are more than the gateway keeps",
		PinUnknownState:       "MySQL reported a change that the statement does not explain. A stored program may have set a variable or created a temporary table. Running a program or a prepared statement of another schema looks the same",
	}
}

// OutlastsReset reports whether the reason still holds after the client has reset its connection.
func (p Pin) OutlastsReset() bool {
	return p == PinNoTLS || p == PinAuthPlugin || p == PinRole || p == PinConnectionID
}
