package status

import (
	"cmp"
	"fmt"
	"slices"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// maxTableBytes holds the longest table name that MySQL allows, with its database's name.
const maxTableBytes = 400

// tablesOf returns the tables that any of the members lists, each once, sorted by name.
func tablesOf(members topology.Members, listed func(member) []protocol.Table) []protocol.Table {
	var tables []protocol.Table
	for _, m := range members {
		tables = append(tables, listed(m)...)
	}
	slices.SortStableFunc(tables, func(a, b protocol.Table) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tables, func(a, b protocol.Table) bool { return a.Name == b.Name })
}

func convertToInnoDB(table protocol.Table) string {
	return "ALTER TABLE " + clip.Plain(table.Name, maxTableBytes) + " ENGINE=InnoDB"
}

// joinSome joins as many items as fit into half a message, and counts the rest. The other half is for the remediation.
func joinSome(items []string, separator string) string {
	const room = condition.MaxMessageBytes / 2
	text := clip.Plain(items[0], room)
	for i, item := range items[1:] {
		if len(text)+len(item) > room {
			return fmt.Sprintf("%s%sand %d more", text, separator, len(items)-1-i)
		}
		text += separator + item
	}
	return text
}
