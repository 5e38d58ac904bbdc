// Package initsql follows spec.mysqlOpts.initSQL, whose files the first leader runs.
//
// The files run only on new data, and two things see to that. This stage does not ask for them on a restore, or if the
// field is added to a cluster that exists, whose agents may predate it. And a leader that is asked looks at the data
// itself, which also covers kept volumes, and objects that were created again without their status.
package initsql

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/history"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// Field is the path of the field, which every message about it begins with.
const Field = "spec.mysqlOpts.initSQL"

// The reasons of the conditions, while the files run and after one has failed.
const (
	ReasonRunning = "InitSQLRunning"
	ReasonFailed  = "InitSQLFailed"
)

// Plan is how far the files have come.
type Plan struct {
	Status v1alpha1.InitSQLStatus
	// Request is for the agents. It stays until a final state has been stored, because the leader's report goes with it.
	Request protocol.InitSQLRequest
	// PrecedesPods is true while there are neither pods nor data, so that a file that is missing can hold the pods back.
	PrecedesPods bool
}

// New plans the files, if the cluster has or had any.
func New(cluster *observed.Cluster, top *topology.Topology, data history.History) Plan {
	stored, files := cluster.Status.InitSQL, cluster.Spec.MysqlOpts.InitSQL
	final := func(state v1alpha1.InitSQLState, message string) Plan {
		return Plan{Status: v1alpha1.InitSQLStatus{State: state, Message: Field + message}}
	}
	asked, hasMembers := top.Settings.InitSQL.IsSet() || isOpen(stored), cluster.StatefulSet != nil || cluster.Predecessor() != nil
	switch {
	case stored.State == v1alpha1.InitSQLSkipped && len(files) == 0:
		return Plan{}
	case stored.State == v1alpha1.InitSQLSkipped && !hasMembers && !data.HasData() && cluster.Spec.RestoreFrom == nil && cluster.WantedMode() == protocol.Writable:
		stored = v1alpha1.InitSQLStatus{} // the restore was called off, so the data may be new after all
	case stored.State != "" && !isOpen(stored):
		return Plan{Status: stored}
	case len(files) == 0 && asked && hasMembers:
		return final(v1alpha1.InitSQLAbandoned, " was removed before its files had finished, so the schema may be incomplete. They will not run again")
	case len(files) == 0:
		return Plan{}
	case cluster.Spec.RestoreFrom != nil && (!asked || !hasMembers):
		return final(v1alpha1.InitSQLSkipped, " has not run, because the cluster is restored from a backup. "+skippedAdvice)
	case cluster.WantedMode() != protocol.Writable && (!asked || !hasMembers):
		return final(v1alpha1.InitSQLSkipped, " has not run, because the cluster began as a standby, or read-only. "+skippedAdvice)
	// Without the ConfigMap, nothing says whether the agents were asked. They can tell from the data.
	case !asked && hasMembers && cluster.ConfigMap != nil:
		return final(v1alpha1.InitSQLSkipped, " has not run, because it was added to a cluster that existed. "+skippedAdvice)
	}
	p := Plan{Request: protocol.InitSQLRequest{Cluster: string(cluster.UID)}, PrecedesPods: !hasMembers && !data.HasData()}
	for _, file := range files {
		p.Request.Files = append(p.Request.Files, fileOf(file))
	}
	p.Status = reported(top, stored)
	return p
}

const skippedAdvice = "Remove the field. Load the files with the mysql client only if the data lacks them, because a dump replaces tables"

func isOpen(status v1alpha1.InitSQLStatus) bool {
	return status.State == v1alpha1.InitSQLRunning || status.State == v1alpha1.InitSQLFailed
}

func fileOf(file v1alpha1.InitSQLFile) protocol.InitFile {
	if ref := file.SecretRef; ref != nil {
		return protocol.InitFile{Secret: true, Name: string(ref.Name), Key: ref.Key}
	}
	return protocol.InitFile{Name: file.ConfigMapRef.Name, Key: file.ConfigMapRef.Key} // the CRD asks for one of the two
}

// reported returns what the leader says. Between two leaders the stored status stands, so that a failure is not
// announced again after a failover.
func reported(top *topology.Topology, stored v1alpha1.InitSQLStatus) v1alpha1.InitSQLStatus {
	leader, leads := top.Leader()
	report, message := leader.Report.InitSQL, condition.Sentence(leader.Report.InitSQL.Message)
	status := func(state v1alpha1.InitSQLState, message string) v1alpha1.InitSQLStatus {
		return v1alpha1.InitSQLStatus{State: state, Message: Field + message}
	}
	switch {
	case leads && !slices.Contains(leader.Report.Features, protocol.InitSQL):
		return status(v1alpha1.InitSQLFailed, ": the agent of "+leader.Name+" is too old to run it. If that agent has created the data, "+
			"remove this field and load the files with the mysql client. Otherwise change or remove spec.podPolicy.agentImage")
	case report.State == protocol.InitSQLRunning:
		return status(v1alpha1.InitSQLRunning, ": "+message)
	case report.State == protocol.InitSQLFailed:
		return status(v1alpha1.InitSQLFailed, ": "+message)
	case report.State == protocol.InitSQLSucceeded && message != "":
		return status(v1alpha1.InitSQLSucceeded, succeeded+". "+message)
	case report.State == protocol.InitSQLSucceeded:
		return status(v1alpha1.InitSQLSucceeded, succeeded)
	case report.State == protocol.InitSQLSkipped:
		return status(v1alpha1.InitSQLSkipped, " has not run, because the cluster started on volumes that held data. "+skippedAdvice)
	}
	return cmp.Or(stored, status(v1alpha1.InitSQLRunning, ": waiting for a leader"))
}

const succeeded = " has run, and later changes to it or to its files have no effect"

// Unfinished says why the data may hold half a schema. It is nil if the files have finished, or are not to run.
func (p Plan) Unfinished() *condition.Cause {
	if p.Status.State == v1alpha1.InitSQLRunning {
		return condition.Causef(ReasonRunning, "%s", p.Status.Message)
	}
	return p.Failure()
}

// Failure returns what an administrator has to put right, or nil.
func (p Plan) Failure() *condition.Cause {
	if p.Status.State != v1alpha1.InitSQLFailed {
		return nil
	}
	return condition.Causef(ReasonFailed, "%s.", p.Status.Message)
}
