package archive

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

// The number of elements in the path of a cluster, of a history and of a backup.
const clusterDepth, historyDepth, backupDepth = 2, 3, 4

// Locate plans a restore from the path <namespace>/<cluster>[/<history>[/<backup>]]. It reads listings and manifests,
// but no data.
//
// until is a time in RFC 3339, "latest" or empty. Empty means "latest", unless the path names a backup: then it means
// that backup alone. A path that names a backup also makes the plan start from it.
//
// A restore is exact or does not happen. If the storage cannot give exactly what was asked for, the error is
// [Unrestorable], and says what can be restored instead.
func Locate(ctx context.Context, store storage.Store, location, until string, now time.Time) (Plan, error) {
	location = strings.Trim(location, "/")
	elements := strings.Split(location, "/")
	if len(elements) < clusterDepth || len(elements) > backupDepth ||
		slices.ContainsFunc(elements, func(e string) bool { return e == "" || e == "." || e == ".." }) {
		return Plan{}, unrestorablef("the path %.200q is not <namespace>/<cluster>, which /<history> and then /<backup> may follow", location)
	}
	latest := until == "" || until == protocol.Latest
	moment, err := time.Parse(time.RFC3339, until)
	if err != nil && !latest {
		return Plan{}, unrestorablef("until is %.60q, which is neither %q nor a time such as 2026-01-31T09:30:00Z", until, protocol.Latest)
	}

	var p planner
	if len(elements) == backupDepth {
		named, err := backup.Read(ctx, store, location)
		if errors.Is(err, storage.ErrNotFound) {
			return Plan{}, unrestorablef("there is no whole backup at %s; check the path and the storage's prefix", location)
		}
		if err != nil {
			return Plan{}, err
		}
		if until == "" {
			return Plan{Backup: named, Until: named.Time}, nil
		}
		p.allowed, location = basesOf([]backup.Backup{named}), path.Dir(location)
	}
	p.all, err = findBackups(ctx, store, location)
	if err != nil {
		return Plan{}, err
	}
	if p.allowed == nil {
		p.allowed = p.all
	}
	segments, err := listSegments(ctx, store, path.Dir(p.all[0].Path))
	if err != nil {
		return Plan{}, err
	}
	p.timeline = timelineOf(segments)
	if latest {
		return p.latest()
	}
	return p.at(moment.UTC(), now)
}

// findBackups returns the backups of a history, newest first. Given a cluster's path, it requires that exactly one of
// the cluster's histories has backups.
func findBackups(ctx context.Context, store storage.Store, location string) ([]baseBackup, error) {
	histories := []string{location}
	if strings.Count(location, "/")+1 < historyDepth {
		names, err := store.Directories(ctx, location)
		if err != nil {
			return nil, errors.Wrapf(err, "listing %s", location)
		}
		histories = nil
		for _, name := range names {
			histories = append(histories, location+"/"+name)
		}
	}
	var found [][]baseBackup
	for _, history := range histories {
		backups, err := backup.List(ctx, store, history)
		if err != nil {
			return nil, err
		}
		if len(backups) > 0 {
			found = append(found, basesOf(backups))
		}
	}
	switch len(found) {
	case 0:
		return nil, unrestorablef("there is no whole backup below %s; check the path and the storage's prefix", location)
	case 1:
		return found[0], nil
	}
	slices.SortFunc(found, func(a, b []baseBackup) int { return b[0].Time.Compare(a[0].Time) })
	var choices []string
	for _, bases := range found {
		choices = append(choices, path.Dir(bases[0].Path)+" (newest backup "+formatTime(bases[0].Time)+")")
	}
	return nil, unrestorablef("several clusters have had the name %s; give the path of one of their histories: %s", location, joinList(choices))
}
