package agent

import (
	"context"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// inventoryLimit is enough to list millions of tables.
const inventoryLimit = 10 * time.Minute

// refreshInventory lists the tables less often where there are many, so that it takes a small share of a core.
func (a *agent) refreshInventory(in *instance) {
	if !in.inventory.due(max(surveyPace, 100*in.inventory.took)) {
		return
	}
	before, emptied := in.view.Inventory, a.emptiedTables()
	in.inventory.start(in.ctx, inventoryLimit, nil, func(ctx context.Context) (election.Inventory, error) {
		return takeInventory(ctx, in.client, before, emptied)
	})
}

func (a *agent) collectInventory(in *instance) {
	switch result, ended := in.inventory.collect(); {
	case !ended:
	case result.err != nil:
		a.journal.warnOnce("listing the tables failed", result.err)
	default:
		in.view.Inventory = &result.value
	}
}

func takeInventory(ctx context.Context, client *mysql.Client, before *election.Inventory, emptied []string) (inventory election.Inventory, err error) {
	if inventory.NotInnoDB, err = client.NotInnoDB(ctx); err != nil {
		return inventory, err
	}
	listed := namesOf(inventory.NotInnoDB)
	if before != nil {
		known := namesOf(before.NotInnoDB)
		inventory.New = slices.DeleteFunc(slices.Clone(inventory.NotInnoDB), func(table protocol.Table) bool { return known[table.Name] })
	}
	inventory.Converted, err = client.InnoDBAmong(ctx, slices.DeleteFunc(emptied, func(name string) bool { return listed[name] }))
	return inventory, err
}

func namesOf(tables []protocol.Table) map[string]bool {
	names := map[string]bool{}
	for _, table := range tables {
		names[table.Name] = true
	}
	return names
}

func (a *agent) emptiedTables() []string {
	var names []string
	for _, loss := range a.volume.Emptied {
		names = append(names, loss.Table.Name)
	}
	return names
}

// noteEmptiedTables is for a server that has just started.
func (a *agent) noteEmptiedTables(in *instance) {
	volume := a.volume.Started(in.view.Run, in.view.Inventory.NotInnoDB, in.isClone)
	if a.volume.Inventoried && slices.Equal(volume.Emptied, a.volume.Emptied) {
		return
	}
	if err := a.store(volume); err != nil {
		a.volume = volume // the next store takes it along
		a.journal.warnOnce("noting the emptied tables failed", err)
	}
}

// noteFailedTable also lists a table that is newer than the inventory, or it would be taken for one that was dropped.
func (in *instance) noteFailedTable(table protocol.Table) {
	view := &in.view
	view.FailedTable = table
	if table == (protocol.Table{}) || view.Inventory == nil || slices.Contains(view.Inventory.NotInnoDB, table) {
		return
	}
	inventory := *view.Inventory
	inventory.NotInnoDB = append(slices.Clip(inventory.NotInnoDB), table)
	view.Inventory = &inventory
	in.inventory.disregard()
}
