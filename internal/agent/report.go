package agent

import (
	"time"

	"risso.dev/mysql-operator/internal/agent/disk"
	"risso.dev/mysql-operator/internal/agent/report"
	"risso.dev/mysql-operator/internal/election"
)

// report tells the kubelet, the Services and the operator where the member stands.
func (a *agent) report(s election.Snapshot, wait election.Wait) {
	publication := a.reporter.Report(s, wait, a.facts())
	publication.Report.Disk = a.usage.Report(s.Settings, a.disk.Space())
	a.probes.ready.Store(publication.Report.Ready)
	a.cluster.Publish(publication)
}

// facts asks each part for what the report needs of it.
func (a *agent) facts() report.Facts {
	in := a.supervisor.Instance()
	facts := report.Facts{
		Instance: in, Doing: a.supervisor.Doing(), Crashes: a.supervisor.Crashes(), Starts: *a.starts, Clones: *a.clones,
		Config: a.reconfigurer.Status(in), Expiries: a.inputs.Current().Expiries, Disk: a.disk.Level(), Space: a.disk.Space(),
		Pods: a.pods, Routed: a.cluster.Routed(), Labelled: a.cluster.Readable(), LeaseFailure: a.lease.Failure(), ProvisionFailure: a.leader.ProvisionFailure(),
		Archive: a.archiver.Report(a.disk.Level() != disk.Roomy), ArchiveLagSeconds: a.archiver.LagSeconds(time.Now()),
	}
	if in != nil {
		facts.CertificateRefusal = in.CertificateRefusal(a.inputs.Current().Certificate)
	}
	facts.KilledForMemory = a.supervisor.KilledForMemory()
	if in != nil && in.View.Leading != nil {
		facts.Declared = a.leader.Declared()
		facts.Events = a.leader.Events()
		facts.InitSQL = a.leader.InitSQL()
	}
	if in != nil && (in.View.Leading == nil || in.View.Leading.ReadOnly) {
		facts.Declared = a.ownAccounts.Declared()
	}
	return facts
}
