package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// The reasons of the Redundant condition, which is True only for the first.
const (
	reasonEnoughCopies  = "EnoughCopies"
	reasonTooFewCopies  = "TooFewCopies"
	reasonTablesEmptied = "TablesEmptied"
)

// redundancy says whether all data has as many copies as spec.replicas promises. A cluster that takes no writes can be
// redundant, because no write succeeds on fewer copies.
func redundancy(plan *pipeline.Plan) *condition.Cause {
	top, replicas := plan.Topology, plan.Cluster.Replicas()
	if replicas == 0 {
		return condition.Causef(reasonStopped, "spec.replicas is 0")
	}
	if cause := cmp.Or(unloggedRows(plan.Cluster.Name, top.Members), emptiedTables(top.Members)); cause != nil {
		return cause
	}
	if top.Record.Term == 0 {
		return condition.Causef(reasonNoLeader, "the members have not recorded who holds the data")
	}
	promised := protocol.SettledAcks(replicas) + 1
	message := fmt.Sprintf("a write succeeds once it is on %d of %d members", top.Copies(), replicas)
	if top.Copies() >= promised {
		return condition.Causef(reasonEnoughCopies, "%s", message)
	}
	message += fmt.Sprintf(", and should be on %d", promised)
	if m, ok := top.Members.Find(not(member.Serving)); ok {
		message += fmt.Sprintf("; waiting for %s: %s", m.Name, condition.Message(m.Describe(plan.Upgrade.Target)))
	}
	return condition.Causef(reasonTooFewCopies, "%s. To have writes block instead, set spec.failover.minCopies", message)
}

// unloggedRows describes rows that only one member holds, because they were written with the binlog off.
func unloggedRows(cluster string, members topology.Members) *condition.Cause {
	holders := members.Filter(func(m member) bool { return len(m.Report.Tables.Unlogged) > 0 })
	if len(holders) == 0 {
		return nil
	}
	holder, remediation := holders[0], "switch over to "+holders[0].Name+", then rebuild"
	if leader, ok := holders.Find(member.Leads); ok {
		holder, remediation = leader, "rebuild"
	}
	cause := condition.Causef(protocol.ReasonMembersDiffer, "only %s has what was changed there with the binlog off, in %s. To keep that, %s each other member, one at a time. "+
		"`kubectl mysql check %s` compares the members", holder.Name, joinSome(holder.Report.Tables.Unlogged, ", "), remediation, cluster)
	if others := holders.Filter(func(m member) bool { return m.Name != holder.Name }); len(others) > 0 {
		cause.Message += ". First save the changes of the same kind that a rebuild would discard on " + strings.Join(others.Names(), ", ")
	}
	return cause
}

// emptiedTables describes tables outside InnoDB whose rows some members have lost, since a clone does not copy them.
func emptiedTables(members topology.Members) *condition.Cause {
	affected := members.Filter(hasEmptied)
	if len(affected) == 0 {
		return nil
	}
	var tableNames, statements []string
	for _, table := range tablesOf(affected, emptied) {
		tableNames, statements = append(tableNames, table.Name), append(statements, convertToInnoDB(table))
	}
	remediation := "On the leader, run"
	if affected.Any(member.Leads) {
		remediation = "No serving member has them all: copy them to the leader from wherever they are left, and there run"
		if holder, ok := members.Find(not(hasEmptied), member.Serving); ok {
			remediation = "Switch over to " + holder.Name + ", which still has them, and there run"
		}
	}
	return condition.Causef(reasonTablesEmptied, "a clone or a restart has emptied %s on %s. %s %s. The followers that lack the rows are then rebuilt, one at a time",
		joinSome(tableNames, ", "), strings.Join(affected.Names(), ", "), remediation, joinSome(statements, "; "))
}

// emptied leaves out MEMORY tables and their like, which lose their rows at each restart anyway.
func emptied(m member) []protocol.Table {
	return slices.DeleteFunc(slices.Clone(m.Report.Tables.Emptied), protocol.Table.Volatile)
}

func hasEmptied(m member) bool { return len(emptied(m)) > 0 }
