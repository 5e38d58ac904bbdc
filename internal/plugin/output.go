package plugin

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/pkg/errors"
	"sigs.k8s.io/yaml"
)

// format is the value of --output.
type format string

const (
	// asText is the default, and is meant to be read in a terminal.
	asText format = ""
	asJSON format = "json"
	asYAML format = "yaml"
)

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(text string) error {
	*f = format(text)
	if *f != asJSON && *f != asYAML {
		return errors.New("use json or yaml")
	}
	return nil
}

// result is what a verb prints when it ends. With --output it is encoded, so its JSON keys are part of the plugin's interface.
type result interface{ writeText(io.Writer) }

func (p *plugin) print(r result) error {
	switch p.format {
	case asJSON:
		encoder := json.NewEncoder(p.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return errors.WithStack(encoder.Encode(r))
	case asYAML:
		text, err := yaml.Marshal(r)
		if err == nil {
			_, err = p.Out.Write(text)
		}
		return errors.WithStack(err)
	}
	_, err := io.WriteString(p.Out, textOf(r))
	return errors.WithStack(err)
}

func textOf(r result) string {
	var text strings.Builder
	r.writeText(&text)
	return text.String()
}

// newTabWriter aligns tab-separated cells in columns that are two spaces apart.
func newTabWriter(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// progressf writes a line to the standard error, so that the standard output holds only the result.
func (p *plugin) progressf(format string, args ...any) {
	fmt.Fprintln(p.ErrOut, printable(fmt.Sprintf(format, args...)))
}

// printable replaces control characters with spaces, so that text from the cluster cannot break a table or send escape
// sequences to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
