package rebuild

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// Clone has the running mysqld replace its data with the donor's. mysqld is stopped afterwards, whether or not that worked.
func (r *Rebuilder) Clone(action election.Clone, pods kube.Pods, password string) error {
	deps := r.deps
	ip, err := pods.AddressOf(action.Donor)
	if err != nil {
		return err
	}
	donor := mysql.Donor{Host: donorHost(deps.Names, action.Donor, ip), Port: protocol.MysqlPort, Password: password, AuthorityFile: deps.Server.AuthorityFile()}
	start := time.Now()
	deps.Supervisor.BeginEnd("is being cloned from "+action.Donor, func(ctx context.Context, in *instance.Instance) error {
		err := in.Client.Cloner.Clone(ctx, donor)
		if err != nil {
			in.Process.Kill()
		}
		return err
	}, func(err error) {
		if err == nil {
			err = deps.Volume.Store(deps.Volume.Current().Cloned(action))
		}
		if err != nil {
			deps.Clones.Fail(err)
			// From the second failure on, the member's report carries the problem.
			if !deps.Clones.Persistent() {
				deps.Journal.WarningEvent("CloneFailed", "%s could not be cloned from %s, and will try again: %s", deps.Pod, action.Donor, err)
			}
			return
		}
		deps.Clones.Reset()
		deps.Journal.Event("Cloned", "%s was cloned from %s in %s", deps.Pod, action.Donor, time.Since(start).Round(100*time.Millisecond))
	})
	return nil
}

// donorHost returns an IPv4 address as it is. CLONE takes no IPv6 address, so such a donor goes by its name in the
// headless Service, which the pod's DNS search path completes.
func donorHost(names protocol.Names, pod, ip string) string {
	if address, err := netip.ParseAddr(ip); err == nil && address.Is4() {
		return ip
	}
	return pod + "." + names.Base()
}

// FinishClone makes a server that has started on cloned data a member, under a new voter id.
func (r *Rebuilder) FinishClone(ctx context.Context, in *instance.Instance) error {
	deps := r.deps
	if err := in.Client.Follower.DropChannels(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(in.View.Inventory.NotInnoDB, func(table protocol.Table) bool { return table.Engine == "ARCHIVE" }) {
		if err := deps.Server.Volume.MendArchiveTables(ctx, in.Client); err != nil {
			return err
		}
	}
	if err := deps.Volume.Store(deps.Volume.Current().CloneFinished(uuid.NewString())); err != nil {
		return instance.StateKnown(err)
	}
	return nil
}
