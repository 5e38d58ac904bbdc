package archive

import (
	"errors"
	"fmt"
	"path"
	"testing"

	"risso.dev/mysql-operator/internal/storage"
	"risso.dev/mysql-operator/internal/testkit"
)

func storeWith(t *testing.T, stored segments, copies backups) storage.Store {
	store := storage.NewDirectory(t.TempDir())
	put(t, store, history+"/_binlogs/README", "")
	for _, s := range stored {
		put(t, store, s.key(history), "")
	}
	for _, b := range copies {
		storeBackup(t, store, b)
	}
	return store
}

func TestLocate(t *testing.T) {
	joined := segments{segmentOf(0, 10, 1), segmentOf(10, 20, 1), segmentOf(20, 30, 1), segmentOf(30, 40, 2)}
	elsewhere := backupOf(1, 3)
	elsewhere.Path = cluster + "/h2/b3"
	var (
		whole     = storeWith(t, joined, backups{backupOf(5, 6), backupOf(20, 22)})
		gapped    = storeWith(t, segments{joined[0], joined[2], joined[3]}, backups{backupOf(5, 6), backupOf(25, 26)})
		cutOff    = storeWith(t, segments{joined[0], joined[2]}, backups{backupOf(5, 6)})
		overtaken = storeWith(t, joined, backups{backupOf(5, 6), backupOf(45, 46)})
		idle      = storeWith(t, segments{segmentOf(0, 10, 1).timed(10, 15)}, backups{backupOf(10, 50)})
		bare      = storeWith(t, nil, backups{backupOf(5, 6), backupOf(20, 22)})
		forced    = storeWith(t, segments{joined[0], segmentOf(10, -30, 1), segmentOf(10, 12, 2).timed(50, 55)}, backups{backupOf(5, 6), backupOf(-25, 26)})
		twice     = storeWith(t, joined, backups{backupOf(5, 6), elsewhere})
	)
	const day = "2026-01-01T00:00:"
	for name, test := range map[string]struct {
		store       storage.Store
		path, until string
		want        string
		wantError   []string
	}{
		"latest by default":        {whole, cluster, "", "b22 [20-30 30-40] 40 true", nil},
		"stray slashes":            {whole, "/" + history + "/", "latest", "b22 [20-30 30-40] 40 true", nil},
		"a backup alone":           {whole, history + "/b6", "", "b6 [] 6 false", nil},
		"latest from a named one":  {whole, history + "/b6", "latest", "b6 [0-10 10-20 20-30 30-40] 40 true", nil},
		"between two backups":      {whole, cluster, day + "15Z", "b6 [0-10 10-20] 15 false", nil},
		"with an offset":           {whole, cluster, "2026-01-01T05:30:15+05:30", "b6 [0-10 10-20] 15 false", nil},
		"what a backup holds":      {whole, cluster, day + "20Z", "b6 [0-10 10-20] 20 false", nil},
		"the window's start":       {whole, cluster, day + "06Z", "b6 [0-10] 6 false", nil},
		"the window's end":         {whole, cluster, day + "40Z", "b22 [20-30 30-40] 40 false", nil},
		"before the first backup":  {whole, cluster, day + "05Z", "", []string{"before the first backup", "from " + day + "06Z to " + day + "40Z"}},
		"after the window":         {whole, cluster, day + "40.5Z", "", []string{"after the end", "`until: latest`", day + "40Z"}},
		"in the future":            {whole, cluster, "2027-01-01T00:00:00Z", "", []string{"future", day + "40Z"}},
		"a named one is too new":   {whole, history + "/b22", day + "15Z", "", []string{"from the backup b22", "from " + day + "06Z"}},
		"before a gap":             {gapped, cluster, day + "09Z", "b6 [0-10] 9 false", nil},
		"after a gap":              {gapped, cluster, day + "31Z", "b26 [20-30 30-40] 31 false", nil},
		"in a gap":                 {gapped, cluster, day + "22Z", "", []string{"gap", "26Z to " + day + "40Z, from " + day + "06Z to " + day + "10Z"}},
		"named, across a gap":      {gapped, history + "/b6", "latest", "", []string{"some are missing"}},
		"latest across a gap":      {cutOff, cluster, "latest", "", []string{"some are missing", "06Z to " + day + "10Z"}},
		"a backup beyond it all":   {overtaken, cluster, "latest", "b46 [] 46 true", nil},
		"idle, latest":             {idle, cluster, "latest", "b50 [] 50 true", nil},
		"idle, before the backup":  {idle, cluster, day + "12Z", "", []string{"before the first backup"}},
		"no archive, latest":       {bare, cluster, "latest", "b22 [] 22 true", nil},
		"no archive, a time":       {bare, cluster, day + "22Z", "", []string{"no binlogs", history + "/b22"}},
		"past an abandoned backup": {forced, cluster, "latest", "b6 [0-10 10-12] 55 true", nil},
		"before a forced leader":   {forced, cluster, day + "20Z", "b6 [0-10 10-30] 20 false", nil},
		"after a forced leader":    {forced, cluster, day + "52Z", "b6 [0-10 10-12] 52 false", nil},
		"an abandoned one, named":  {forced, history + "/b26", "latest", "", []string{"abandoned"}},
		"several histories":        {twice, cluster, "", "", []string{history + " (newest backup " + day + "06Z), " + cluster + "/h2 ("}},
		"one of several":           {twice, cluster + "/h2", "", "b3 [] 3 true", nil},
		"no such cluster":          {whole, "shop/other", "", "", []string{"no whole backup"}},
		"no such backup":           {whole, history + "/b7", "", "", []string{"no whole backup"}},
		"too short a path":         {whole, "shop", "", "", []string{"is not <namespace>"}},
		"a path that climbs":       {whole, "shop/../db", "", "", []string{"is not <namespace>"}},
		"a time without a zone":    {whole, cluster, day + "15", "", []string{"neither"}},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := Locate(t.Context(), test.store, test.path, test.until, second(100))
			if test.wantError != nil {
				requireError(t, err, test.wantError...)
				requireEqual(t, "is Unrestorable", errors.As(err, new(Unrestorable)), true)
				return
			}
			testkit.Check(t, err)
			got := fmt.Sprintf("%s [%s] %d %t", path.Base(plan.Backup.Path), spans(plan.Segments), plan.Until.Unix()-second(0).Unix(), plan.Latest)
			requireEqual(t, "plan", got, test.want)
		})
	}
}
