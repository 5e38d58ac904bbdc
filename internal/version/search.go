package version

import (
	"cmp"
	"fmt"
	"slices"
)

// search holds the rules that MySQL and its companions share.
type search struct {
	current  imageReference
	running  release
	fresh    bool
	rejected func(image string) bool

	prefix          []int // the numbers that a release must start with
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
	// A malformed name says nothing of its distribution: best reports it for what it is.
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

// firstUsable takes the first of these that can be used.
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

// isOlder looks at the tags too, which are ahead of the servers during a rollout.
func (s search) isOlder(c candidate) bool {
	return !s.fresh && (c.release.olderThan(s.running) || OlderImage(c.Image, s.current.String()))
}

func (s search) isNewer(c candidate) bool {
	return s.fresh || s.running.olderThan(c.release) && !s.isOlder(c) && s.imageOf(c) != s.current.String()
}

// imageOf keeps the repository in use, so that a mirror stays, and no service can send a cluster to another publisher.
// A fresh cluster has none in use, and keeps only the default's mirror.
func (s search) imageOf(c candidate) string {
	image := c.image
	mirrored := s.current.namesRegistry() && !image.namesRegistry() && image.baseName() == s.current.baseName()
	if !s.fresh || mirrored {
		image.repository = s.current.repository
	}
	return image.String()
}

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
