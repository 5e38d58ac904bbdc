// Package tutorial reads the commands of a Markdown page, runs them, and compares their output with what the page shows.
//
// A fenced block of `sh` holds commands. A fenced block of `text` that follows it holds their output.
// A block of commands is left out if the line before it is a comment that begins with "<!-- not run:".
package tutorial

import (
	"strings"

	"github.com/pkg/errors"
)

const fence, notRun = "```", "<!-- not run:"

// Section is the part of a page under one second-level heading.
type Section struct {
	Title  string
	Blocks []Block
}

// Block is what a reader pastes at once.
type Block struct {
	// Line is where the block begins in the page.
	Line     int
	Commands string
	// Shown is the output that the page shows. If it is empty, the commands only have to succeed.
	Shown string
}

// Parse returns the sections that have commands to run.
// It refuses a fenced block that it would neither run nor compare, so that none goes unchecked by mistake.
func Parse(page string) (sections []Section, err error) {
	var title string
	// awaitingOutput is the last block of commands, until it has its output or its section ends.
	var awaitingOutput *Block
	lines := strings.Split(page, "\n")
	for index := 0; index < len(lines); index++ {
		if heading, ok := strings.CutPrefix(lines[index], "## "); ok {
			title, awaitingOutput = heading, nil
		}
		language, ok := strings.CutPrefix(lines[index], fence)
		if !ok {
			continue
		}
		start := index
		content, length, closed := readFenced(lines[start+1:])
		index += length + 1

		switch {
		case !closed:
			return nil, errors.Errorf("line %d: the block is not closed", start+1)
		case start > 0 && strings.HasPrefix(lines[start-1], notRun):
			awaitingOutput = nil
		case language == "sh":
			if len(sections) == 0 || sections[len(sections)-1].Title != title {
				sections = append(sections, Section{Title: title})
			}
			section := &sections[len(sections)-1]
			section.Blocks = append(section.Blocks, Block{Line: start + 1, Commands: content})
			awaitingOutput = &section.Blocks[len(section.Blocks)-1]
		case language == "text" && awaitingOutput != nil:
			awaitingOutput.Shown, awaitingOutput = content, nil
		default:
			return nil, errors.Errorf("line %d: the block holds neither commands nor their output", start+1)
		}
	}
	return sections, nil
}

// readFenced returns the lines before the closing fence, and how many they are.
func readFenced(lines []string) (content string, length int, closed bool) {
	for length, line := range lines {
		if line == fence {
			return strings.Join(lines[:length], "\n") + "\n", length, true
		}
	}
	return "", len(lines), false
}
