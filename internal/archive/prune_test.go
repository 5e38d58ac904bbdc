package archive

import (
	"testing"
)

func TestPrune(t *testing.T) {
	store := stocked(t, segments{edge(0, 10, 1), edge(10, 20, 1), edge(20, 30, 1)}, nil)
	must(t, Prune(t.Context(), store, history, backups{copyOf(20, 22)}))
	left, err := listSegments(t.Context(), store, history)
	must(t, err)
	requireEqual(t, "left", spans(left), "10-20 20-30")
	objects, err := store.List(t.Context(), history)
	must(t, err)
	requireEqual(t, "objects, with the foreign one", len(objects), 3)
}
