package version

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// release is a version of any program, as a tag or a catalogue writes it: 8.4.10-10.1 has the numbers 8, 4 and 10,
// and the build 10, 1. The zero value stands for text that is not a version.
type release struct{ numbers, build []int }

var releasePattern = regexp.MustCompile(`^v?(\d{1,9}(?:\.\d{1,9}){1,3})(?:[-_+]([-\w.+]{1,100}))?$`)

func parseRelease(text string) (release, bool) {
	match := releasePattern.FindStringSubmatch(text)
	if match == nil {
		return release{}, false
	}
	return release{leadingNumbers(match[1]), leadingNumbers(match[2])}, true
}

// leadingNumbers returns the numbers up to the first word, because a flavour such as oraclelinux9 has no order.
func leadingNumbers(text string) []int {
	var numbers []int
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' || r == '-' }) {
		number, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func (v Version) release() release { return release{numbers: []int{v.Major, v.Minor, v.Patch}} }

func (r release) hasPrefix(prefix []int) bool {
	return len(r.numbers) >= len(prefix) && slices.Equal(r.numbers[:len(prefix)], prefix)
}

// compare is a total order, for sorting.
func (r release) compare(other release) int {
	return cmp.Or(slices.Compare(r.numbers, other.numbers), slices.Compare(r.build, other.build))
}

// olderThan reports whether r is certainly older than other. 2.7 is not older than 2.7.3, because that tag may stand
// for any 2.7.x. Likewise 8.4.10 may stand for any of its builds.
func (r release) olderThan(other release) bool {
	shared := min(len(r.numbers), len(other.numbers))
	if order := slices.Compare(r.numbers[:shared], other.numbers[:shared]); order != 0 {
		return order < 0
	}
	return len(r.numbers) == len(other.numbers) && len(r.build) > 0 && slices.Compare(r.build, other.build) < 0
}

// CompareText orders the versions of any program by their numbers. Text that is no version comes first.
func CompareText(a, b string) int {
	first, _ := parseRelease(a)
	second, _ := parseRelease(b)
	return first.compare(second)
}
