package disk

import (
	"testing"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/mysqld"
)

func TestAVolumeFillsAndGrows(t *testing.T) {
	var events journal.Journal
	watch := NewWatch("m-0", &events)
	for _, step := range []struct {
		usedMiB, sizeMiB uint64
		want             Level
		notices          int
		moreRoom         bool
	}{
		{0, 0, Roomy, 0, false}, {840, 1000, Roomy, 0, true}, {860, 1000, Low, 1, false}, {840, 1000, Low, 1, false}, {860, 1000, Low, 1, false},
		{990, 1000, Full, 1, false}, {970, 1000, Full, 1, false}, {900, 1000, Low, 1, true}, {900, 2000, Roomy, 1, true}, {2000, 2000, Full, 2, false},
	} {
		watch.Record(mysqld.Space{Used: step.usedMiB << 20, Free: (step.sizeMiB - step.usedMiB) << 20})
		moreRoom := watch.Update()
		if watch.Level() != step.want || len(events.Notices()) != step.notices || moreRoom != step.moreRoom {
			t.Fatalf("at %+v the level is %d, with %d notices, and more room is %t", step, watch.Level(), len(events.Notices()), moreRoom)
		}
	}
}
