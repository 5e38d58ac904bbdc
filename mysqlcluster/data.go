package mysqlcluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// Annotations that describe a claim's data. They are on the claim because it outlives every other object.
const (
	// imageAnnotation is the image before any registry is put in front. The pods have it too.
	imageAnnotation   = keyPrefix + "image"
	versionAnnotation = keyPrefix + "version"
	initCnfAnnotation = keyPrefix + "init-cnf"
)

// fixedDefaults lists the variables that cannot change once there is data, each with the spellings of its default.
var fixedDefaults = map[string][]string{
	"lower_case_table_names": {"0"},
	"innodb_page_size":       {"16384", "16k", "16K"},
	"innodb_data_file_path":  {"ibdata1:12M:autoextend"},
}

// ClaimAnnotations returns what is to be recorded on a member's claim: nothing until a server has run on it,
// so that a mistake in the image or in my.cnf is never remembered.
func (c *Cluster) ClaimAnnotations(ordinal int) map[string]string {
	if ordinal == 0 && c.Restoring() {
		return c.restoredAnnotations()
	}
	m, ok := c.members.find(func(m member) bool { return m.ordinal == ordinal })
	if !ok || m.claim == nil || m.report.Version == "" || m.image() == "" {
		return nil
	}
	annotations := map[string]string{
		imageAnnotation:   m.image(),
		versionAnnotation: clip.Plain(m.report.Version, maxWordBytes),
	}
	if m.report.Config == c.config.hash() {
		annotations[initCnfAnnotation] = c.config.InitCnf
	}
	return annotations
}

// run is an image that a member's data has been opened by.
type run struct {
	image   string
	version version.Version
}

// runs returns what last ran on each member's data, oldest version first. Data that is scaled in, or is being
// taken back from a trial, counts only if there is no other.
func (c *Cluster) runs() []run {
	var used, takenBack, scaledIn []run
	for ordinal, claim := range c.Observed.Claims {
		var annotations map[string]string
		if claim != nil {
			annotations = claim.Annotations
		}
		if newer := c.ClaimAnnotations(ordinal); newer != nil {
			annotations = newer
		}
		ran, err := version.Parse(annotations[versionAnnotation])
		switch r := (run{annotations[imageAnnotation], ran}); {
		case err != nil || r.image == "":
		case slices.Contains(c.last.TakenBack, c.Names().Pod(ordinal)) && r.image != c.last.MysqlImage:
			takenBack = append(takenBack, r)
		case ordinal < cmp.Or(c.pods, len(c.record.VoterPods()), protocol.MaxMembers):
			used = append(used, r)
		default:
			scaledIn = append(scaledIn, r)
		}
	}
	for _, fallback := range [][]run{takenBack, scaledIn} {
		if len(used) == 0 {
			used = fallback
		}
	}
	slices.SortStableFunc(used, func(a, b run) int { return a.version.Compare(b.version) })
	return used
}

// history is what is known to have run on the data. It is zero if there is none.
type history struct {
	oldest, newest version.Version
	// stable is the image to stay on, or to go back to.
	stable run
}

func (h history) hasData() bool { return h.stable.image != "" }

func (c *Cluster) history() history {
	runs := c.runs()
	if len(runs) == 0 {
		return history{}
	}
	// If no data is left that the recorded image ran on, it is the newest image, which can read all of it.
	h := history{oldest: runs[0].version, newest: runs[len(runs)-1].version, stable: runs[len(runs)-1]}
	recorded := cmp.Or(c.last.Proven, c.last.MysqlImage)
	if i := slices.IndexFunc(runs, func(r run) bool { return r.image == recorded }); i >= 0 {
		h.stable = runs[i]
	}
	return h
}

// checkFixedSettings refuses a my.cnf with which mysqld would not start on the data that exists.
func (c *Cluster) checkFixedSettings(config Config) error {
	for _, claim := range c.Observed.Claims {
		if claim == nil || claim.DeletionTimestamp != nil || claim.Annotations[initCnfAnnotation] == "" {
			continue
		}
		if key, made := fixedDifference(config.InitCnf, claim.Annotations[initCnfAnnotation]); key != "" {
			return errors.Errorf("%s[%q]: cannot change once there is data, and %s was made with %s", confField, key, claim.Name, made)
		}
	}
	return nil
}

// fixedDifference returns a setting in which two init.cnf files differ, if any, and its value in the second.
func fixedDifference(wantedCnf, madeCnf string) (key, value string) {
	wanted, made := fixedSettings(wantedCnf), fixedSettings(madeCnf)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if made[key] != wanted[key] {
			return key, made[key]
		}
	}
	return "", ""
}

// fixedSettings reads an init.cnf, and fills in the defaults.
func fixedSettings(initCnf string) map[string]string {
	settings := map[string]string{}
	for key, spellings := range fixedDefaults {
		settings[key] = spellings[0]
	}
	for line := range strings.Lines(initCnf) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
		value = strings.Trim(value, `"`)
		if spellings, isFixed := fixedDefaults[key]; isFixed && !slices.Contains(spellings, value) {
			settings[key] = value
		}
	}
	return settings
}
