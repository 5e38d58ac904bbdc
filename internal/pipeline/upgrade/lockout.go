package upgrade

import (
	"fmt"
	"strings"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// Lockout says which accounts could no longer log in after an upgrade to the next series. It is empty if there are none.
//
// known is false while no member has reported its upgrade precheck. If every member is broken, none ever will, and the
// new image may be the fix. So that counts as known, with no lockout.
func Lockout(top *topology.Topology) (why string, known bool) {
	prechecked := top.Members.Filter(member.Running, func(m member) bool { return m.Report.Precheck != nil })
	witness, ok := prechecked.Find(member.Leads)
	if !ok {
		witness, ok = prechecked.Find(func(m member) bool { return m.Report.Role != protocol.Joining })
	}
	if !ok {
		return "", !top.Members.Any(not(member.Broken))
	}
	if accounts := witness.Report.Precheck.NativePassword; len(accounts) > 0 {
		why = fmt.Sprintf("accounts that use mysql_native_password could not log in there: %s. "+
			"Move them with ALTER USER … IDENTIFIED WITH caching_sha2_password BY …", clip.Plain(strings.Join(accounts, ", "), condition.MaxMessageBytes/4))
	}
	return why, true
}
