package version

import (
	"cmp"
	"fmt"
	"slices"
)

// search holds the rules that MySQL and its companions share.
type search struct {
	// current is the image in effect, and running is the release that a candidate must be newer than.
	current  imageReference
	running  release
	fresh    bool
	rejected func(image string) bool

	// prefix holds the numbers that a release must start with, such as 8 and 4.
	prefix []int
	// exact is the one version that is wanted, or empty.
	exact           string
	onlyRecommended bool
}

// choose narrows the candidates one rule at a time, so that it can name the rule that left none.
func (s search) choose(usable []candidate) Choice {
	slices.SortFunc(usable, func(a, b candidate) int {
		return cmp.Or(b.release.compare(a.release), cmp.Compare(a.Version, b.Version))
	})
	if len(usable) == 0 {
		return Choice{Why: "the service offers no usable release"}
	}
	// Keep the cluster's own distribution. A malformed name stays too, so that firstUsable can report it as
	// malformed.
	ours := filter(usable, func(c candidate) bool {
		return s.fresh || c.image.baseName() == s.current.baseName() || !validImage(c.Image)
	})
	if len(ours) == 0 {
		return Choice{Why: fmt.Sprintf("the service offers %.80s, not %.80s: this cluster needs a catalogue of its own", usable[0].image.repository, s.current.repository)}
	}
	matching := filter(ours, func(c candidate) bool {
		return c.release.hasPrefix(s.prefix) && (s.exact == "" || c.matchesVersion(s.exact))
	})
	wanted := filter(matching, func(c candidate) bool { return c.recommended() || !s.onlyRecommended })
	newer := filter(wanted, s.isNewer)
	switch {
	case len(newer) > 0:
		return s.firstUsable(newer)
	case len(matching) == 0 && s.exact != "":
		return Choice{Why: fmt.Sprintf("the service does not offer %s", s.exact)}
	case len(matching) == 0:
		return Choice{Why: fmt.Sprintf("the service offers no release%s", s.ofPrefix())}
	case s.isOlder(matching[0]) && s.exact != "":
		return Choice{Why: fmt.Sprintf("%s is older than what runs", s.exact)}
	case s.isOlder(matching[0]):
		return Choice{Why: "the service offers only older releases"}
	case len(wanted) == 0:
		return Choice{Why: fmt.Sprintf("the service recommends no release%s", s.ofPrefix())}
	case s.isOlder(wanted[0]):
		return Choice{Why: "the service recommends only older releases"}
	}
	return Choice{Why: s.reasonFor(wanted[0])}
}

// firstUsable chooses the first candidate whose image is well formed and has not been rejected.
func (s search) firstUsable(newestFirst []candidate) Choice {
	var obstacle string
	for _, c := range newestFirst {
		image := s.imageOf(c)
		switch {
		case !validImage(c.Image):
			obstacle = cmp.Or(obstacle, fmt.Sprintf("the service gives %.80q for %s, which is not the name of an image with its tag", c.Image, c.Version))
		case s.rejected != nil && s.rejected(image):
			obstacle = cmp.Or(obstacle, image+" was rejected")
		case obstacle != "":
			return Choice{image, c.Version, c.Version + " is the next best, as " + obstacle}
		default:
			return Choice{image, c.Version, s.reasonFor(c)}
		}
	}
	return Choice{Why: obstacle}
}

// isOlder compares with the current tag as well as with the running release, because during a rollout the tag is
// ahead of the servers.
func (s search) isOlder(c candidate) bool {
	return !s.fresh && (c.release.olderThan(s.running) || OlderImage(c.Image, s.current.String()))
}

func (s search) isNewer(c candidate) bool {
	return s.fresh || s.running.olderThan(c.release) && !s.isOlder(c) && s.imageOf(c) != s.current.String()
}

// imageOf returns the image to use for a candidate: its tag and digest, in the cluster's current repository. So a
// mirror stays in use, and no service can send a cluster to another publisher. A new cluster takes the offered
// repository, unless the default image is a mirror of it.
func (s search) imageOf(c candidate) string {
	image := c.image
	mirrored := s.current.namesRegistry() && !image.namesRegistry() && image.baseName() == s.current.baseName()
	if !s.fresh || mirrored {
		image.repository = s.current.repository
	}
	return image.String()
}

// reasonFor says why a candidate is the best.
func (s search) reasonFor(c candidate) string {
	switch {
	case s.exact != "":
		return c.Version + " is the version asked for"
	case s.onlyRecommended:
		return c.Version + " is the newest recommended release" + s.ofPrefix()
	}
	return c.Version + " is the newest release" + s.ofPrefix()
}

func (s search) ofPrefix() string {
	switch len(s.prefix) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(" of %d.x", s.prefix[0])
	}
	return fmt.Sprintf(" of %d.%d", s.prefix[0], s.prefix[1])
}
