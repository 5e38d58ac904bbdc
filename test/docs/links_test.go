package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("`[^`]*`")
	link      = regexp.MustCompile(`\[([^\]]*)\]\(([^)\s]+)[^)]*\)`)
	urlScheme = regexp.MustCompile(`^[a-z]+:`)
	heading   = regexp.MustCompile(`(?m)^#{1,6} +(.*?) *$`)
	// notInAnchor matches the characters that GitHub drops when it turns a heading into an anchor.
	notInAnchor = regexp.MustCompile(`[^\p{L}\p{M}\p{N}_ -]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	repository := os.DirFS("../..")
	pages := []string{"README.md"}
	err := fs.WalkDir(repository, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		for _, target := range brokenLinks(t, repository, page) {
			t.Errorf("%s links to %s, which does not exist", page, target)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	const other = "# my.cnf\n## A cluster's pods (`RBAC`)\n## Twice\n## Twice\n```sh\n# comment\n```\n"
	for _, tc := range []struct {
		text   string
		broken bool
	}{
		{"[a](other.md)", false},
		{"[a](../docs)", false},
		{"[a](#page)", false},
		{"[a](other.md#mycnf)", false},
		{"[a](other.md#a-clusters-pods-rbac)", false},
		{"[a](other.md#twice-1)", false},
		{"[a](https://example.com/missing.md)", false},
		{"`^[a-z](missing)$`", false},
		{"```\n[a](missing.md)\n```", false},
		{"[a](missing.md)", true},
		{"[`a`\nb](missing.md)", true},
		{"[a](#mycnf)", true},
		{"[a](other.md#twice-2)", true},
		{"[a](other.md#comment)", true},
	} {
		files := fstest.MapFS{
			"docs/page.md":  {Data: []byte("# Page\n" + tc.text)},
			"docs/other.md": {Data: []byte(other)},
		}
		if got := brokenLinks(t, files, "docs/page.md"); (len(got) > 0) != tc.broken {
			t.Errorf("%q has the broken links %q, want broken: %t", tc.text, got, tc.broken)
		}
	}
}

// brokenLinks returns the relative links on a page whose file or heading does not exist.
func brokenLinks(t *testing.T, files fs.FS, page string) []string {
	t.Helper()
	var broken []string
	text := codeSpan.ReplaceAllString(withoutCodeBlocks(t, files, page), "")
	for _, match := range link.FindAllStringSubmatch(text, -1) {
		target := match[2]
		if urlScheme.MatchString(target) {
			continue
		}
		relative, anchor, _ := strings.Cut(target, "#")
		file := page
		if relative != "" {
			file = path.Join(path.Dir(page), relative)
		}
		_, err := fs.Stat(files, file)
		if err != nil || anchor != "" && !slices.Contains(anchors(withoutCodeBlocks(t, files, file)), anchor) {
			broken = append(broken, target)
		}
	}
	return broken
}

// anchors returns the anchors that GitHub gives to the headings. A repeated heading gets the suffix -1, -2 and so on.
func anchors(text string) []string {
	var all []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		title := strings.ToLower(link.ReplaceAllString(match[1], "$1"))
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-")
		repeats := seen[anchor]
		seen[anchor]++
		if repeats > 0 {
			anchor = fmt.Sprintf("%s-%d", anchor, repeats)
		}
		all = append(all, anchor)
	}
	return all
}

func withoutCodeBlocks(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	text, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}
