package version

import (
	"fmt"
	"slices"
)

// Current is what a cluster runs.
type Current struct {
	// Image is the image in effect, or the operator's default for a fresh cluster.
	Image string
	// Version is the release that the servers report, or zero if that is not known yet.
	Version Version
	// Fresh is true for a new cluster. It has no data yet, and so may start on any supported release.
	Fresh bool
}

// Choice is the outcome of choosing an image.
type Choice struct {
	// Image is the image to move to, and Version is its key in the catalogue. Both are empty if the cluster is to stay.
	Image, Version string
	// Why explains the outcome to the user. It is always set.
	Why string
}

const (
	whyDisabled = "upgrades are disabled"
	whyPinned   = "the image is pinned by digest: remove the digest to let it move"
)

// ChooseMysql picks a cluster's next MySQL image. rejected, which may be nil, reports the images to pass over. It is
// asked about each image under the name that the Choice would have.
//
// The choice is the newest offer that apply allows. A running cluster never moves to an older release or to another
// repository, and leaves its series only if apply names another, which must not skip an LTS series. Say that the
// service offers 8.4.8 and 8.4.10 as recommended, and 8.4.11 and 9.6.0 as available:
//
//	running  apply        choice
//	8.4.5    recommended  8.4.10, or 8.4.8 if 8.4.10 was rejected
//	8.4.5    latest       8.4.11
//	8.4.5    9.6-latest   9.6.0
//	8.4.11   recommended  none: it would be a downgrade
//	8.0.33   9.6-latest   none: it would skip 8.4
//
// A new cluster starts in the series that apply names. Otherwise it starts in that of the default image, if the
// service offers it.
func ChooseMysql(offers []Offer, apply Apply, current Current, rejected func(image string) bool) Choice {
	if !apply.Enabled() {
		return Choice{Why: whyDisabled}
	}
	s := search{
		current: splitImage(current.Image), fresh: current.Fresh, rejected: rejected,
		prefix: apply.series, exact: apply.exact, onlyRecommended: !apply.latest && apply.exact == "",
	}
	tag, _ := parseRelease(s.current.tag)
	usable := filter(candidates(offers), func(c candidate) bool {
		return len(c.release.numbers) >= 3 && !c.release.olderThan(Oldest().release())
	})
	if current.Fresh {
		inDefaultSeries := func(c candidate) bool { return c.release.hasPrefix(tag.numbers[:2]) }
		if s.prefix == nil && tag.numbers != nil && slices.ContainsFunc(usable, inDefaultSeries) {
			s.prefix = tag.numbers[:2]
		}
		return s.choose(usable)
	}

	running := current.Version.Series()
	named, isNamed := apply.Series()
	between, skips := running.Skips(named)
	switch {
	case s.current.digest != "":
		return Choice{Why: whyPinned}
	case current.Version == Version{}:
		return Choice{Why: "the running version is not known yet"}
	case !isNamed:
		s.prefix = []int{running.Major, running.Minor}
	case named.Compare(running) < 0:
		return Choice{Why: fmt.Sprintf("%s is older than the running series, %s", named, running)}
	case skips:
		return Choice{Why: fmt.Sprintf("%s is more than one series from %s: name %s first", named, running, between)}
	}
	s.running = current.Version.release()
	if slices.Equal(tag.numbers, s.running.numbers) {
		s.running = tag // The tag also shows the build, which a Version does not.
	}
	return s.choose(usable)
}

// ChooseCompanion picks the next image of a program that accompanies MySQL, such as a sidecar or a proxy. It stays
// within the major version of the current tag. Of apply it heeds only whether it is enabled and asks for the latest.
func ChooseCompanion(offers []Offer, apply Apply, image string, rejected func(image string) bool) Choice {
	current := splitImage(image)
	running, isVersion := parseRelease(current.tag)
	switch {
	case !apply.Enabled():
		return Choice{Why: whyDisabled}
	case current.digest != "":
		return Choice{Why: whyPinned}
	case !isVersion:
		return Choice{Why: "the image's tag is not a version, so nothing is known to be newer"}
	}
	// Compare tags where possible, and not the catalogue's keys. Some images are numbered differently from the
	// program in them, and the running image is known only by its tag.
	usable := candidates(offers)
	for i, c := range usable {
		if tag, isVersion := parseRelease(c.image.tag); isVersion {
			usable[i].release = tag
		}
	}
	s := search{current: current, running: running, rejected: rejected, prefix: running.numbers[:1], onlyRecommended: !apply.latest}
	return s.choose(usable)
}
