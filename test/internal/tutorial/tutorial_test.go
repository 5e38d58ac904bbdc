package tutorial_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"risso.dev/mysql-operator/test/internal/tutorial"
)

// page turns each | into a line break and each ~ into a fence.
func page(text string) string { return strings.NewReplacer("|", "\n", "~", "```").Replace(text) }

func TestParse(t *testing.T) {
	got, err := tutorial.Parse(page("## One|<!-- not run: why -->|~sh|make|~|~sh|## a comment|ls|~|Prose.|~text|file|~|## Prose only|## Two|~sh|true|~"))
	want := []tutorial.Section{
		{Title: "One", Blocks: []tutorial.Block{{Line: 6, Commands: "## a comment\nls\n", Shown: "file\n"}}},
		{Title: "Two", Blocks: []tutorial.Block{{Line: 16, Commands: "true\n"}}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("the error is %v, and the sections differ by:\n%s", err, diff)
	}
}

func TestParseRefusesWhatItWouldNotCheck(t *testing.T) {
	for name, text := range map[string]string{
		"an open block":             "~sh|ls",
		"another language":          "~bash|ls|~",
		"output with no commands":   "~text|file|~",
		"a second output":           "~sh|ls|~|~text|a|~|~text|b|~",
		"output in another section": "~sh|ls|~|## Next|~text|a|~",
	} {
		if _, err := tutorial.Parse(page(text)); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, test := range []struct {
		name, shown, output string
		matches             bool
	}{
		{"nothing is shown", "", "anything", true},
		{"spacing, ages and members vary", "db  Ready  db-mysql-0  14s", "db Ready db-mysql-2 2m3s", true},
		{"another state", "db Ready", "db Stalled", false},
		{"another version", "db 8.4.2", "db 8.4.0", false},
		{"a missing row", "1 apples|2 pears", "1 apples", false},
		{"a line that is shown twice", "follower|follower", "follower", false},
		{"an extra row", "1 apples", "1 apples|2 pears", false},
		{"an ellipsis allows extra lines", "...|done", "working|done", true},
		{"an ellipsis allows no missing line", "...|done", "working", false},
	} {
		if err := (tutorial.Block{Shown: page(test.shown)}).Compare(page(test.output)); (err == nil) != test.matches {
			t.Errorf("%s: the error is %v", test.name, err)
		}
	}
}

func TestShell(t *testing.T) {
	for _, test := range []struct {
		name, commands, output string
		timeout                time.Duration
		succeeds               bool
	}{
		{"variables last", "echo $earlier $GIVEN; cat; echo error >&2", "1 2\nerror\n", time.Minute, true},
		{"a failure ends the block", "echo first; false; echo second", "first\n", time.Minute, false},
		{"so does the timeout", "sleep 60", "", 100 * time.Millisecond, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			shell, err := tutorial.StartShell(t, t.TempDir(), "GIVEN=2")
			if err != nil {
				t.Fatal(err)
			}
			if _, err := shell.Run("earlier=1", time.Minute); err != nil {
				t.Fatal(err)
			}
			if output, err := shell.Run(test.commands, test.timeout); output != test.output || (err == nil) != test.succeeds {
				t.Errorf("the output is %q, and the error is %v", output, err)
			}
		})
	}
}
