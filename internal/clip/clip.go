// Package clip shortens text from outside, so that it fits into a status, an Event or a report.
package clip

import "strings"

// Text returns text if it has at most limit bytes. Otherwise it returns the whole characters among the first limit
// bytes, followed by "…".
func Text(text string, limit int) string { return shorten(text, limit, "…") }

// Plain is like Text, but ends with three ASCII dots.
func Plain(text string, limit int) string { return shorten(text, limit, "...") }

func shorten(text string, limit int, mark string) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + mark
}
