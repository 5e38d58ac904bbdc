package leader

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/protocol"
)

// Admit gives each of these pods a new replication credential, which revokes its earlier one.
func Admit(ctx context.Context, in *instance.Instance, admissions []election.Admission) error {
	floor, err := in.Client.Binlogs.Logged(ctx)
	if err != nil {
		return err
	}
	credentials, passwords := newCredentials(admissions, floor)
	return rotate(ctx, in, passwords, credentials)
}

// Revoke takes a pod's replication credential away, so that it can acknowledge nothing from then on.
func Revoke(ctx context.Context, in *instance.Instance, pod string) error {
	return rotate(ctx, in, mysql.Passwords{protocol.Ordinal(pod): ""}, nil)
}

// rotate sets these passwords on the server, and puts the issued credentials in the place of those pods' old ones.
func rotate(ctx context.Context, in *instance.Instance, passwords mysql.Passwords, issued []protocol.ReplicationCredential) error {
	in.ResetBarrier()
	err := in.Client.Leader.RotateCredentials(ctx, passwords)
	in.ChangeLeading(func(leading *protocol.Leading) {
		leading.Credentials = afterRotation(leading.Credentials, passwords, issued, err == nil)
	})
	in.View.CredentialError = ""
	if err != nil && !mysql.Locked(err) {
		in.View.CredentialError = err.Error()
	}
	return err
}

// afterRotation returns the leader's list of credentials after an attempt to set these passwords.
//
// The list must name every credential that may still work, because the election rules go by it to know who can
// acknowledge. For example, revoking B fails, and B's old password may or may not work now. So its credential stays on
// the list, but for no run of mysqld. That matches no member, and the rules revoke or replace it again.
func afterRotation(old []protocol.ReplicationCredential, passwords mysql.Passwords, issued []protocol.ReplicationCredential, succeeded bool) []protocol.ReplicationCredential {
	replaced := func(credential protocol.ReplicationCredential) bool {
		_, ok := passwords[protocol.Ordinal(credential.Voter.Pod)]
		return ok
	}
	credentials := slices.Clone(old)
	if succeeded {
		return append(slices.DeleteFunc(credentials, replaced), issued...)
	}
	for i, credential := range credentials {
		if replaced(credential) {
			credentials[i].Run = ""
		}
	}
	return credentials
}

func newCredentials(admissions []election.Admission, floor gtid.Set) ([]protocol.ReplicationCredential, mysql.Passwords) {
	var credentials []protocol.ReplicationCredential
	passwords := mysql.Passwords{}
	for _, admission := range admissions {
		credential := protocol.ReplicationCredential{
			ID: uuid.NewString(), Voter: admission.Voter, Run: admission.Run, Password: password.New(),
			Acknowledges: admission.Acknowledges, Floor: floor,
		}
		credentials = append(credentials, credential)
		passwords[protocol.Ordinal(credential.Voter.Pod)] = credential.Password
	}
	return credentials, passwords
}

// Describe names the admitted pods, for the log.
func Describe(admissions []election.Admission) string {
	parts := make([]string, len(admissions))
	for i, admission := range admissions {
		parts[i] = admission.Voter.Pod
		if admission.Acknowledges {
			parts[i] += " as a voter"
		}
	}
	return strings.Join(parts, ", ")
}
