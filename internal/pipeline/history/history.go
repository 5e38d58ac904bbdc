// Package history works out which releases of MySQL have run on a cluster's data.
//
// mysqld upgrades a data directory when it opens it, and an older release may be unable to open it again. So the
// operator notes on each PVC which image and version last ran there. The notes are on the PVCs because those outlive
// every other object. For example, if a cluster on 8.4.2 is deleted, and applied again from a manifest that still says
// 8.0, its members start on 8.4.2.
package history

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/restore"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/pipeline/validate"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// Run is an image that has opened a member's data, and the version that it reported.
type Run struct {
	Image   string
	Version version.Version
}

// History is what is known to have run on the data.
type History struct {
	// Oldest and Newest bound the versions on the members' PVCs. They differ during an upgrade.
	Oldest, Newest version.Version
	// Stable is the image to stay on, or to roll back to. It is zero if there is no data.
	Stable Run
	// PVCAnnotations holds what to note on each member's PVC now, by ordinal. An entry is nil if there is nothing new.
	PVCAnnotations [protocol.MaxMembers]map[string]string
}

// HasData reports whether mysqld has run on any PVC.
func (h History) HasData() bool { return h.Stable.Image != "" }

// New reads the PVCs' annotations and the members' reports.
func New(top *topology.Topology, spec validate.Result, restoring restore.Plan) History {
	var h History
	for _, m := range top.Members {
		h.PVCAnnotations[m.Ordinal] = annotationsFor(m, spec.Config)
		if annotations, receipt := h.PVCAnnotations[m.Ordinal], restoring.Receipt(); annotations != nil && receipt != "" {
			annotations[names.RestoredAnnotation] = receipt
		}
		if annotations := h.PVCAnnotations[m.Ordinal]; annotations != nil {
			noteDatabases(annotations, top)
		}
	}
	if restoring.Pending {
		h.PVCAnnotations[0] = restoring.PVCAnnotations()
	}
	runs := h.runs(top)
	if len(runs) == 0 {
		return h
	}
	newest := runs[len(runs)-1]
	// If no data is left on which the template's image ran, the newest image is the stable one: it can open all the data.
	h.Oldest, h.Newest, h.Stable = runs[0].Version, newest.Version, newest
	recorded := cmp.Or(top.Applied.LastKnownGood, top.Applied.MysqlImage)
	if i := slices.IndexFunc(runs, func(run Run) bool { return run.Image == recorded }); i >= 0 {
		h.Stable = runs[i]
	}
	return h
}

// annotationsFor returns nothing until mysqld has run, so that a mistake in the image or in my.cnf is never remembered.
func annotationsFor(m topology.Member, config render.Config) map[string]string {
	if m.PVC == nil || m.Report.Version == "" || m.Image() == "" {
		return nil
	}
	annotations := map[string]string{names.ImageAnnotation: m.Image(), names.VersionAnnotation: condition.Word(m.Report.Version)}
	if m.Report.Config == config.Hash() {
		annotations[names.InitCnfAnnotation] = config.InitCnf
	}
	return annotations
}

// noteDatabases passes a standby's list of copied databases on to each member's PVC. It empties the list once the cluster has
// been promoted, and may follow another source.
func noteDatabases(annotations map[string]string, top *topology.Topology) {
	for _, m := range top.Ordinals {
		if m.PVC == nil || m.PVC.Annotations[names.DatabasesAnnotation] == "" {
			continue
		}
		annotations[names.DatabasesAnnotation] = m.PVC.Annotations[names.DatabasesAnnotation]
		if top.Record.Term > 0 && top.Record.Access.Mode != protocol.Standby {
			annotations[names.DatabasesAnnotation] = ""
		}
	}
}

// runs returns what last ran on each PVC, oldest version first. The PVC of a canary that is being rolled back counts
// only if no PVC is in normal use, and one that scaling in has left counts only if there is no other at all.
func (h History) runs(top *topology.Topology) []Run {
	// A stopped cluster runs no pod, so there the voters say which PVCs are in use.
	inUse := cmp.Or(top.Pods, len(top.Record.VoterPods()), protocol.MaxMembers)
	var runs, rolledBack, scaledIn []Run
	for _, m := range top.Ordinals {
		annotations := h.PVCAnnotations[m.Ordinal]
		if annotations == nil && m.PVC != nil {
			annotations = m.PVC.Annotations
		}
		ran, err := version.Parse(annotations[names.VersionAnnotation])
		run := Run{Image: annotations[names.ImageAnnotation], Version: ran}
		switch {
		case err != nil || run.Image == "":
		case top.Applied.IsRolledBack(m.Name) && run.Image != top.Applied.MysqlImage:
			rolledBack = append(rolledBack, run)
		case m.Ordinal < inUse:
			runs = append(runs, run)
		default:
			scaledIn = append(scaledIn, run)
		}
	}
	for _, fallback := range [][]Run{rolledBack, scaledIn} {
		if len(runs) == 0 {
			runs = fallback
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Version.Compare(b.Version) })
	return runs
}
