package plugin

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/pkg/errors"
	"sigs.k8s.io/yaml"
)

// format is the value of --output. Empty is for people.
type format string

const (
	asJSON format = "json"
	asYAML format = "yaml"
)

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(text string) error {
	if *f = format(text); *f != asJSON && *f != asYAML {
		return errors.New("use json or yaml")
	}
	return nil
}

// result is what a verb prints when it ends.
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
	var text strings.Builder
	r.writeText(&text)
	_, err := io.WriteString(p.Out, text.String())
	return errors.WithStack(err)
}

// tell writes progress, which stays out of what is piped on.
func (p *plugin) tell(format string, args ...any) {
	fmt.Fprintln(p.ErrOut, printable(fmt.Sprintf(format, args...)))
}

// printable keeps text from the cluster from breaking a table, or from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
