package version

import (
	"regexp"
	"strings"

	"github.com/pkg/errors"
)

// Apply is what upgradeOptions.apply asks for. The zero value is disabled.
type Apply struct {
	enabled bool
	latest  bool
	series  []int  // The major and minor version, if the text names them.
	exact   string // The exact version, if the text names one.
}

var (
	channelPattern = regexp.MustCompile(`^(?:(\d{1,4}\.\d{1,4})-)?(recommended|latest)$`)
	exactPattern   = regexp.MustCompile(`^(\d{1,4}\.\d{1,4})\.\d{1,4}(?:-\d[-.\w]{0,40})?$`)
)

// ParseApply reads upgradeOptions.apply. It ignores upper and lower case.
func ParseApply(text string) (Apply, error) {
	lower := strings.ToLower(text)
	if lower == "" || lower == "disabled" || lower == "never" {
		return Apply{}, nil
	}
	if match := channelPattern.FindStringSubmatch(lower); match != nil {
		return Apply{enabled: true, latest: match[2] == "latest", series: leadingNumbers(match[1])}, nil
	}
	if match := exactPattern.FindStringSubmatch(lower); match != nil {
		return Apply{enabled: true, series: leadingNumbers(match[1]), exact: lower}, nil
	}
	return Apply{}, errors.Errorf(
		"%.40q is not disabled, never, recommended, latest, a series such as 8.4-recommended or 8.4-latest, or a version such as 8.4.2", text)
}

// Enabled reports whether automatic upgrades are on.
func (a Apply) Enabled() bool { return a.enabled }

// Series returns the series that the text names: 8.4 for both "8.4-latest" and "8.4.2". It returns false for a plain
// "latest" or "recommended".
func (a Apply) Series() (Series, bool) {
	if len(a.series) == 0 {
		return Series{}, false
	}
	return Series{a.series[0], a.series[1]}, true
}
