package tutorial

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// ellipsis is a line of the page that stands for lines which it leaves out.
const ellipsis = "..."

// varying lists what differs from one run to the next.
var varying = []struct {
	pattern     *regexp.Regexp
	placeholder string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`), "TIME"},
	{regexp.MustCompile(`\b(\d+m)?[\d.]+(ms|s|m)\b`), "DURATION"},
	{regexp.MustCompile(` \? `), " DURATION "}, // A follower's lag is unknown just after it has started.
	{regexp.MustCompile(`\b\d{6,}\b`), "BYTES"},
	{regexp.MustCompile(`\d+% of [\d.]+ [KMGT]iB`), "DISK"},
	{regexp.MustCompile(`-mysql-\d\b`), "-mysql-N"},
	{regexp.MustCompile(`\bnode\d\b`), "nodeN"},
}

// Compare returns an error unless the output has each line that the page shows, and no other unless the page has an ellipsis.
// It ignores spacing and what varies between runs. It also ignores the order of lines, because any member may be the leader.
func (b Block) Compare(output string) error {
	if b.Shown == "" {
		return nil
	}
	shown, unmatched := normalize(b.Shown), normalize(output)
	for _, line := range shown {
		if line == ellipsis {
			continue
		}
		index := slices.Index(unmatched, line)
		if index < 0 {
			return errors.Errorf("the page shows the line %q, which the output lacks", line)
		}
		unmatched = slices.Delete(unmatched, index, index+1)
	}
	if len(unmatched) > 0 && !slices.Contains(shown, ellipsis) {
		return errors.Errorf("the output has lines that the page does not show: %q", unmatched)
	}
	return nil
}

func normalize(text string) (lines []string) {
	for _, part := range varying {
		text = part.pattern.ReplaceAllString(text, part.placeholder)
	}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
