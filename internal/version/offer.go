package version

import (
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// The statuses of an offer. Only the first three are ever chosen.
const (
	StatusRecommended = "recommended"
	StatusRequired    = "required"
	StatusAvailable   = "available"
	StatusDisabled    = "disabled"
	StatusInvalid     = "status_invalid"
)

// Offer is one entry of a version service's matrix: its key, imagePath and status.
type Offer struct{ Version, Image, Status string }

// Check returns an error if the offer is malformed.
func (o Offer) Check() error {
	if _, isVersion := parseRelease(o.Version); !isVersion {
		return errors.New("the key must be a version, such as 8.4.2 or 2.8.18-1")
	}
	if !validImage(o.Image) {
		return errors.Errorf("imagePath must be the name of an image with its tag, not %.80q", o.Image)
	}
	if !o.usable() && o.Status != StatusDisabled && o.Status != StatusInvalid {
		return errors.Errorf("status must be recommended, required, available or disabled, not %.40q", o.Status)
	}
	return nil
}

func (o Offer) recommended() bool { return o.Status == StatusRecommended || o.Status == StatusRequired }

func (o Offer) usable() bool { return o.recommended() || o.Status == StatusAvailable }

// candidate is an offer that may be chosen.
type candidate struct {
	Offer
	image   imageReference
	release release
}

// candidates drops the offers that are disabled or whose key is not a version. It takes the build from the tag where
// that has one, because the tag is often more precise: the key 8.4.10-10 may have the tag 8.4.10-10.1.
func candidates(offers []Offer) []candidate {
	var usable []candidate
	for _, offer := range offers {
		key, isVersion := parseRelease(offer.Version)
		if !isVersion || !offer.usable() {
			continue
		}
		image := splitImage(offer.Image)
		if tag, _ := parseRelease(image.tag); slices.Equal(tag.numbers, key.numbers) && len(tag.build) > 0 {
			key = tag
		}
		usable = append(usable, candidate{offer, image, key})
	}
	return usable
}

// matchesVersion reports whether the key or the tag is this version, or a build of it.
func (c candidate) matchesVersion(version string) bool {
	return slices.ContainsFunc([]string{c.Version, c.image.tag}, func(text string) bool {
		rest, found := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(text), "v"), version)
		return found && (rest == "" || rest[0] == '-' || rest[0] == '.')
	})
}

// filter returns the wanted candidates in a new slice.
func filter(all []candidate, wanted func(candidate) bool) []candidate {
	return slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !wanted(c) })
}
