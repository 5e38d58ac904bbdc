package archive

import (
	"testing"

	"risso.dev/mysql-operator/internal/testkit"
)

func TestPrune(t *testing.T) {
	store := storeWith(t, segments{segmentOf(0, 10, 1), segmentOf(10, 20, 1), segmentOf(20, 30, 1)}, nil)
	testkit.Check(t, Prune(t.Context(), store, history, backups{backupOf(20, 22)}))
	left, err := listSegments(t.Context(), store, history)
	testkit.Check(t, err)
	requireEqual(t, "left", spans(left), "10-20 20-30")
	objects, err := store.List(t.Context(), history)
	testkit.Check(t, err)
	requireEqual(t, "objects, with the foreign one", len(objects), 3)
}
