package version

import (
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// imageReference is an image's name in parts, each exactly as it was written.
type imageReference struct{ repository, tag, digest string }

func splitImage(image string) imageReference {
	var r imageReference
	r.repository, r.digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(r.repository, ":"); colon > strings.LastIndex(r.repository, "/") {
		r.repository, r.tag = r.repository[:colon], r.repository[colon+1:]
	}
	return r
}

func (r imageReference) String() string {
	image := r.repository
	if r.tag != "" {
		image += ":" + r.tag
	}
	if r.digest != "" {
		image += "@" + r.digest
	}
	return image
}

// baseName returns the last element of the repository, which every mirror keeps: "percona-server" for both
// percona/percona-server and mirror.example/hub/percona-server. It identifies the program or distribution.
func (r imageReference) baseName() string { return path.Base(r.repository) }

func (r imageReference) namesRegistry() bool {
	first, _, hasPath := strings.Cut(r.repository, "/")
	return hasPath && (first == "localhost" || strings.ContainsAny(first, ".:"))
}

// validImage reports whether the name is well formed and has a tag or a digest. Without either, a node would pull
// whatever is latest.
func validImage(image string) bool {
	r := splitImage(image)
	_, err := name.ParseReference(image)
	return err == nil && !strings.Contains(image, "//") && r.String() == image && r.tag+r.digest != ""
}

// TagVersion returns the release that an image's tag names. It returns false for a tag such as 8.4 or latest.
func TagVersion(image string) (Version, bool) {
	tag, _ := parseRelease(splitImage(image).tag)
	if len(tag.numbers) < 3 {
		return Version{}, false
	}
	return Version{tag.numbers[0], tag.numbers[1], tag.numbers[2]}, true
}

// OlderImage reports whether both images are of the same program, and their tags show that the first is older.
func OlderImage(image, than string) bool {
	first, second := splitImage(image), splitImage(than)
	firstTag, _ := parseRelease(first.tag)
	secondTag, _ := parseRelease(second.tag)
	return first.baseName() == second.baseName() && firstTag.olderThan(secondTag)
}
