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
	// refreshInterval is for each page of a listing, so that a large archive costs no more requests than a small one.
	refreshInterval = 30 * time.Second
	listingPage     = 1000
	// manifestCacheLifetime bounds how long a manifest that was removed or damaged by hand still counts.
	manifestCacheLifetime = 15 * time.Minute
)

// inventory is what a history held at the last audit, and what has been uploaded since.
type inventory struct {
	segments []Segment
	bases    []baseBackup
	// refreshedAt is zero if an audit is due at once.
	refreshedAt time.Time
	// backupsListed is set once the backups are known, and unlisted says why they are not up to date.
	backupsListed bool
	backupsErr    error

	manifests     map[string]backup.Backup
	manifestsRead time.Time
}

func (inv *inventory) refreshIsDue() bool {
	return time.Since(inv.refreshedAt) >= refreshInterval*time.Duration(1+len(inv.segments)/listingPage)
}

// refresh lists the segments first: a backup that they lead from is then seen too, unless it has been pruned.
// Trouble with the backups is no reason to stop archiving.
func (inv *inventory) refresh(ctx context.Context, store storage.Store, history string) error {
	segments, err := listSegments(ctx, store, history)
	if err != nil {
		return err
	}
	inv.segments, inv.refreshedAt = segments, time.Now()
	inv.backupsErr = errors.Wrap(inv.listBackups(ctx, store, history), "listing the backups")
	return nil
}

func (inv *inventory) listBackups(ctx context.Context, store storage.Store, history string) error {
	dirs, err := store.Directories(ctx, history)
	if err != nil {
		return err
	}
	if time.Since(inv.manifestsRead) > manifestCacheLifetime {
		inv.manifests, inv.manifestsRead = nil, time.Now()
	}
	found := map[string]backup.Backup{}
	for _, dir := range dirs {
		if backup.IsReserved(dir) {
			continue
		}
		b, known := inv.manifests[dir]
		if !known {
			b, err = backup.Read(ctx, store, history+"/"+dir)
			if errors.Is(err, storage.ErrNotFound) || errors.As(err, new(backup.Damaged)) {
				continue
			}
			if err != nil {
				return err
			}
			b.Parts = nil // They are most of its size.
		}
		found[dir] = b
	}
	inv.manifests, inv.bases, inv.backupsListed = found, basesOf(slices.Collect(maps.Values(found))), true
	return nil
}

// summarize tells what can be restored. reached, if known, is where the next segment will start.
func summarize(chains []chain, bases []baseBackup, reached *Position) protocol.ArchiveReport {
	report := protocol.ArchiveReport{NoBackup: len(bases) == 0}
	if report.NoBackup {
		return report
	}
	if windows := windowsOf(chains, bases); len(windows) > 0 {
		report.From, report.Until = windows[0].from.UTC(), windows[0].until.UTC()
	}
	if reached != nil && (len(chains) == 0 || chains[0].end().Count < reached.Count) {
		// The newest run has yet to get its first segment.
		report.Gap = !slices.ContainsFunc(bases, func(b baseBackup) bool { return b.at.Count >= reached.Count })
	} else {
		_, err := planner{timeline{chains: chains}, bases, bases}.latest()
		report.Gap = err != nil
	}
	return report
}
