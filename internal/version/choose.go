package version

import (
	"fmt"
	"slices"
)

// Current is what a cluster runs.
type Current struct {
	// Image is the image in effect, or the operator's default for a fresh cluster.
	Image string
	// Version is what the servers say.
	Version Version
	// Fresh is a cluster with no data yet, which may start on anything.
	Fresh bool
}

// Choice is the image to move to, and its key in the catalogue. Both are empty to stay. Why is always set.
type Choice struct{ Image, Version, Why string }

const (
	whyDisabled = "upgrades are disabled"
	whyPinned   = "the image is pinned by digest: remove the digest to let it move"
)

// ChooseMysql picks a cluster's next MySQL image. It asks rejected, which may be nil, about images as it would return them.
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
	if s.running = current.Version.release(); slices.Equal(tag.numbers, s.running.numbers) {
		s.running = tag // only the tag shows the build
	}
	return s.choose(usable)
}

// ChooseCompanion picks the next image of a sidecar or a proxy, within the major version that its tag shows.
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
	// Some images are numbered apart from the program in them, and what runs is known only by its tag.
	usable := candidates(offers)
	for i, c := range usable {
		if tag, isVersion := parseRelease(c.image.tag); isVersion {
			usable[i].release = tag
		}
	}
	s := search{current: current, running: running, rejected: rejected, prefix: running.numbers[:1], onlyRecommended: !apply.latest}
	return s.choose(usable)
}
