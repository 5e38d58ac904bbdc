package mysqlcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

// These put into words the data that has fewer copies than the rest, each time with the cure.

// maxTableBytes holds the longest name that MySQL allows, with its database's.
const maxTableBytes = 400

// unloggedRows describes rows that only one member holds. It is empty if there are none.
func (c *Cluster) unloggedRows() string {
	holders := c.members.filter(func(m member) bool { return len(m.report.Tables.Unlogged) > 0 })
	if len(holders) == 0 {
		return ""
	}
	holder, cure := holders[0], "switch over to "+holders[0].name+", then rebuild"
	if leader, ok := holders.find(isLeader); ok {
		holder, cure = leader, "rebuild"
	}
	message := fmt.Sprintf("only %s has what was changed there with the binlog off, in %s. To keep that, %s each other member, one at a time. "+
		"`kubectl mysql check %s` compares the members", holder.name, enumerate(holder.report.Tables.Unlogged, ", "), cure, c.Name)
	if others := holders.filter(func(m member) bool { return m.name != holder.name }); len(others) > 0 {
		message += ". First save the changes of the same kind that a rebuild would discard on " + strings.Join(others.names(), ", ")
	}
	return message
}

// emptied leaves out the tables that lose their rows at each restart anyway.
func (m member) emptied() []protocol.Table {
	return slices.DeleteFunc(slices.Clone(m.report.Tables.Emptied), protocol.Table.Volatile)
}

func hasEmptied(m member) bool { return len(m.emptied()) > 0 }

// emptiedTables describes rows that some members have lost. It is empty if there are none.
func (c *Cluster) emptiedTables() string {
	losers := c.members.filter(hasEmptied)
	if len(losers) == 0 {
		return ""
	}
	var names, statements []string
	for _, table := range losers.tables(member.emptied) {
		names, statements = append(names, table.Name), append(statements, conversion(table))
	}
	cure := "On the leader, run"
	if _, leads := losers.find(isLeader); leads {
		cure = "No serving member has them all: copy them to the leader from wherever they are left, and there run"
		if holder, ok := c.members.find(not(hasEmptied), member.serving); ok {
			cure = "Switch over to " + holder.name + ", which still has them, and there run"
		}
	}
	return fmt.Sprintf("a clone or a restart has emptied %s on %s. %s %s. The followers that lack the rows are then rebuilt, one at a time",
		enumerate(names, ", "), strings.Join(losers.names(), ", "), cure, enumerate(statements, "; "))
}

// tables returns those that any of the members lists, each once and in a fixed order.
func (ms members) tables(listed func(member) []protocol.Table) []protocol.Table {
	var tables []protocol.Table
	for _, m := range ms {
		tables = append(tables, listed(m)...)
	}
	slices.SortStableFunc(tables, func(a, b protocol.Table) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tables, func(a, b protocol.Table) bool { return a.Name == b.Name })
}

func conversion(table protocol.Table) string {
	return "ALTER TABLE " + clip.Plain(table.Name, maxTableBytes) + " ENGINE=InnoDB"
}

// enumerate joins as many of the items as leave room for the cure, and counts the rest.
func enumerate(items []string, separator string) string {
	const room = maxMessageBytes / 2
	text := clip.Plain(items[0], room)
	for i, item := range items[1:] {
		if len(text)+len(item) > room {
			return fmt.Sprintf("%s%sand %d more", text, separator, len(items)-1-i)
		}
		text += separator + item
	}
	return text
}
