package agent

import (
	"context"
	"net"
	"strconv"
	"time"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/agent/disk"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/peers"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

var readingInputs = journal.Duty{
	Name:   "reading its settings, passwords and certificates",
	Advice: "The member goes on with those that it had. Check that the operator runs, and can write the cluster's objects",
}

// observe brings each part up to date, and returns what the member knows. The probe may wait for mysqld, so the Lease
// and the peers are read after it.
func (a *agent) observe(ctx context.Context, probeInterval time.Duration) election.Snapshot {
	a.journal.Outcome(ctx, readingInputs, a.inputs.Read())
	inputs := a.inputs.Current()
	newlyValidated := a.config.Validate(ctx, inputs.MyCnf)
	if newlyValidated {
		a.starts.Reset() // mysqld may start with this my.cnf
	}
	a.supervisor.Collect()
	a.watchDisk()
	if in := a.supervisor.Instance(); in != nil {
		a.source.Collect(in)
	}
	a.supervisor.Probe(probeInterval, inputs.Settings.StallTimeout)
	if in := a.supervisor.Instance(); in != nil {
		in.CollectTasks()
		in.View.Vacated, in.View.Parked = a.probes.gateways.Successor(a.self.pod), a.probes.gateways.Parks(a.self.pod)
		if in.View.Leading != nil {
			a.leader.CollectTasks(in, inputs.Settings)
		}
		a.source.Observe(in)
		a.reconfigurer.Update(in, inputs.Settings.Reconfigure, inputs.MyCnf)
	}
	lease := a.lease.Observe()
	a.pods = a.cluster.OtherPods(inputs.Settings.Pods)

	s := election.Snapshot{
		Pod:      a.self.pod,
		Pool:     a.self.pool,
		Settings: inputs.Settings,
		Stopping: a.stop.Err() != nil,
		Volume:   a.volume.Current(),
		Lease:    lease,
		Peers:    a.hub.Peers(ctx, peerAddresses(a.pods)),
		Nonce:    uuid.NewString(),

		Routed:      a.cluster.MayBeRouted(),
		APIFailing:  a.cluster.APIFailedRecently(),
		VolumeFull:  a.disk.Level() == disk.Full,
		SyncTime:    a.volume.SyncTime(),
		Unstartable: a.rebuilder.Unstartable(),
	}
	s.Process, s.Mysqld = a.supervisor.Observe(a.disk.LogBytes())
	return s
}

// watchDisk ends the backoffs once there is more room, because a start or a clone may have failed for lack of it.
func (a *agent) watchDisk() {
	moreRoom := a.disk.Update()
	if moreRoom {
		a.starts.Reset()
		a.clones.Reset()
	}
}

func peerAddresses(pods kube.Pods) []peers.Address {
	addresses := make([]peers.Address, len(pods))
	for i, pod := range pods {
		addresses[i].Pod = pod.Name
		if pod.IP != "" {
			addresses[i].HostPort = net.JoinHostPort(pod.IP, strconv.Itoa(protocol.PeerPort))
		}
	}
	return addresses
}
