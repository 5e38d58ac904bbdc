package archive

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

const (
	// auditInterval is for each page of a listing, so that a large archive costs no more requests than a small one.
	auditInterval = 30 * time.Second
	listingPage   = 1000
	// manifestLife bounds how long a manifest that was removed or damaged by hand still counts.
	manifestLife = 15 * time.Minute
)

// inventory is what a history held at the last audit, and what has been uploaded since.
type inventory struct {
	segments []Segment
	bases    []base
	// audited is zero if an audit is due at once.
	audited time.Time
	// listed is set once the backups are known, and unlisted says why they are not up to date.
	listed   bool
	unlisted error

	manifests     map[string]backup.Backup
	manifestsRead time.Time
}

func (v *inventory) auditIsDue() bool {
	return time.Since(v.audited) >= auditInterval*time.Duration(1+len(v.segments)/listingPage)
}

// audit lists the segments first: a backup that they lead from is then seen too, unless it has been pruned.
// Trouble with the backups is no reason to stop archiving.
func (v *inventory) audit(ctx context.Context, store storage.Store, history string) error {
	segments, err := listSegments(ctx, store, history)
	if err != nil {
		return err
	}
	v.segments, v.audited = segments, time.Now()
	v.unlisted = errors.Wrap(v.listBackups(ctx, store, history), "listing the backups")
	return nil
}

func (v *inventory) listBackups(ctx context.Context, store storage.Store, history string) error {
	folders, err := store.Folders(ctx, history)
	if err != nil {
		return err
	}
	if time.Since(v.manifestsRead) > manifestLife {
		v.manifests, v.manifestsRead = nil, time.Now()
	}
	found := map[string]backup.Backup{}
	for _, folder := range folders {
		if backup.IsReserved(folder) {
			continue
		}
		b, known := v.manifests[folder]
		if !known {
			b, err = backup.Read(ctx, store, history+"/"+folder)
			if errors.Is(err, storage.ErrNotFound) || errors.As(err, new(backup.Damaged)) {
				continue
			}
			if err != nil {
				return err
			}
			b.Parts = nil // They are most of its size.
		}
		found[folder] = b
	}
	v.manifests, v.bases, v.listed = found, basesOf(slices.Collect(maps.Values(found))), true
	return nil
}

// summarize tells what can be restored. reached, if known, is where the next segment will start.
func summarize(runs []run, bases []base, reached *Position) protocol.ArchiveReport {
	report := protocol.ArchiveReport{NoBackup: len(bases) == 0}
	if report.NoBackup {
		return report
	}
	if windows := windowsOf(runs, bases); len(windows) > 0 {
		report.From, report.Until = windows[0].from.UTC(), windows[0].until.UTC()
	}
	if reached != nil && (len(runs) == 0 || runs[0].end().Count < reached.Count) {
		// The newest run has yet to get its first segment.
		report.Gap = !slices.ContainsFunc(bases, func(b base) bool { return b.at.Count >= reached.Count })
	} else {
		_, err := choice{timeline{runs: runs}, bases, bases}.latest()
		report.Gap = err != nil
	}
	return report
}
