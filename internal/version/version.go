// Package version orders MySQL releases, knows which of them work together, and chooses the image that a cluster
// moves to. It does no I/O.
//
// [Version] and [Series] describe a release as a server reports it (version.go), and [Version.StepTo] classifies an
// upgrade or a downgrade (step.go).
//
// [ChooseMysql] and [ChooseCompanion] pick an image (choose.go, search.go) from what a version service offers
// (offer.go), as upgradeOptions.apply asks (apply.go). They compare the looser versions that image tags spell
// (release.go, image.go).
package version

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/pkg/errors"
)

// Version is a MySQL release, without its build suffix.
type Version struct{ Major, Minor, Patch int }

var pattern = regexp.MustCompile(`^(\d{1,4})\.(\d{1,4})\.(\d{1,4})(\D|$)`)

// Parse reads a version as a server gives it, such as 8.4.2, 8.0.42-33 or 8.0.42-log.
func Parse(text string) (Version, error) {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return Version{}, errors.Errorf("%.40q is not a MySQL version", text)
	}
	number := func(digits string) int {
		value, _ := strconv.Atoi(digits) // The pattern admits only a few digits.
		return value
	}
	return Version{number(match[1]), number(match[2]), number(match[3])}, nil
}

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Compare returns -1 if v is older than other, 0 if they are the same, and 1 if it is newer.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch))
}

// Oldest returns the oldest release that is supported.
func Oldest() Version { return Version{8, 0, 32} }

// CanClone reports whether a server of release v can clone from donor. MySQL allows that only within a series, and if
// either is older than 8.0.37, only between equal releases.
func (v Version) CanClone(donor Version) bool {
	lenient := Version{8, 0, 37}
	return v == donor ||
		v.Major == donor.Major && v.Minor == donor.Minor && v.Compare(lenient) >= 0 && donor.Compare(lenient) >= 0
}
