package gtid

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"
)

const (
	// MaxNumber is the highest transaction number that MySQL gives out.
	MaxNumber = math.MaxInt64 - 1

	maxTextBytes = 1 << 20
)

var (
	uuidPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	tagPattern  = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]{0,31}$`)
)

// Parse reads a set as MySQL prints it, such as "UUID:1-5:7:tag:1,UUID:3".
func Parse(text string) (Set, error) {
	if len(text) > maxTextBytes {
		return Set{}, errors.Errorf("GTID set of %d bytes is over the limit of %d", len(text), maxTextBytes)
	}
	var set Builder
	for server := range strings.SplitSeq(text, ",") {
		server = strings.TrimSpace(server)
		if server == "" {
			continue
		}
		if err := parseServer(server, &set); err != nil {
			return Set{}, errors.Wrapf(err, "GTID set %.80q", server)
		}
	}
	return set.Build(), nil
}

func parseServer(text string, set *Builder) error {
	uuid, rest, _ := strings.Cut(text, ":")
	if !uuidPattern.MatchString(uuid) {
		return errors.New("does not start with a UUID")
	}
	from, numbered := originOf(uuid, ""), false
	for part := range strings.SplitSeq(rest, ":") {
		if tagPattern.MatchString(part) {
			from, numbered = originOf(uuid, part), false
			continue
		}
		next, err := parseSpan(part)
		if err != nil {
			return err
		}
		set.add(from, next)
		numbered = true
	}
	if !numbered {
		return errors.Errorf("ends with the tag %q and no transaction number", from.tag)
	}
	return nil
}

func parseSpan(text string) (span, error) {
	firstText, lastText, isRange := strings.Cut(text, "-")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := strconv.ParseUint(firstText, 10, 63)
	last, lastErr := strconv.ParseUint(lastText, 10, 63)
	if firstErr != nil || lastErr != nil || first < 1 || last < first || last > MaxNumber {
		return span{}, errors.Errorf("%.40q is neither a tag nor a range of transaction numbers", text)
	}
	return span{int64(first), int64(last)}, nil
}

// String returns the set as MySQL prints it, on one line.
func (s Set) String() string {
	origins := slices.SortedFunc(maps.Keys(s.spans), func(a, b origin) int {
		return cmp.Or(cmp.Compare(a.uuid, b.uuid), cmp.Compare(a.tag, b.tag))
	})
	var text strings.Builder
	for i, from := range origins {
		if i == 0 {
			text.WriteString(from.uuid)
		} else if from.uuid != origins[i-1].uuid {
			text.WriteString("," + from.uuid)
		}
		if from.tag != "" {
			text.WriteString(":" + from.tag)
		}
		for _, span := range s.spans[from] {
			text.WriteString(":" + strconv.FormatInt(span.first, 10))
			if span.last > span.first {
				text.WriteString("-" + strconv.FormatInt(span.last, 10))
			}
		}
	}
	return text.String()
}

// MarshalText implements encoding.TextMarshaler.
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. It leaves s alone if the text is bad.
func (s *Set) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*s = parsed
	}
	return err
}
