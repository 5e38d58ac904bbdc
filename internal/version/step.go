package version

import (
	"cmp"
	"fmt"
	"slices"
)

// Series is a line of releases, such as 8.4.
type Series struct{ Major, Minor int }

// ltsSeries lists the long-term support series. An upgrade cannot skip one, and a downgrade is possible only within
// one.
var ltsSeries = []Series{{8, 0}, {8, 4}, {9, 7}}

// Series returns the series that v belongs to.
func (v Version) Series() Series { return Series{v.Major, v.Minor} }

func (s Series) String() string { return fmt.Sprintf("%d.%d", s.Major, s.Minor) }

// Compare returns -1 if s is older than other, 0 if they are the same, and 1 if it is newer.
func (s Series) Compare(other Series) int {
	return cmp.Or(cmp.Compare(s.Major, other.Major), cmp.Compare(s.Minor, other.Minor))
}

// Skips returns the first series that an upgrade from s to target would have to pass through, if there is one.
func (s Series) Skips(target Series) (Series, bool) {
	for _, between := range ltsSeries {
		if s.Compare(between) < 0 && between.Compare(target) < 0 {
			return between, true
		}
	}
	return Series{}, false
}

// CanDowngradeTo reports whether the older release can open data that v wrote. It can within one LTS series, but in
// 8.0 only down to 8.0.34.
func (v Version) CanDowngradeTo(older Version) bool {
	return v.Series() == older.Series() && slices.Contains(ltsSeries, v.Series()) && older.Compare(Version{8, 0, 34}) >= 0
}

// Step says what it means to start one release of mysqld on data that another wrote.
type Step int

const (
	// Forward is the same release, or an upgrade that MySQL supports.
	Forward Step = iota
	// SkipsSeries is an upgrade that has to pass through an LTS series first. Series.Skips names it.
	SkipsSeries
	// Downgrade is an older release that can open the data. Risso starts it only if it is asked to.
	Downgrade
	// ImpossibleDowngrade is an older release that cannot open the data.
	ImpossibleDowngrade
)

// StepTo classifies starting the target release on data that v wrote. From 8.0.42, for example, 8.4.2 is Forward,
// 9.6.0 is SkipsSeries, 8.0.40 is Downgrade and 8.0.33 is ImpossibleDowngrade.
func (v Version) StepTo(target Version) Step {
	_, skips := v.Series().Skips(target.Series())
	switch {
	case skips:
		return SkipsSeries
	case target.Compare(v) >= 0:
		return Forward
	case v.CanDowngradeTo(target):
		return Downgrade
	default:
		return ImpossibleDowngrade
	}
}
