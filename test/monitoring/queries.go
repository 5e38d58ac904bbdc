// Package monitoring tests the chart's alerts and its dashboard.
package monitoring

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"

	"github.com/pkg/errors"
)

// DashboardQueries returns those of the dashboard in this file: its panels', and then its variables'.
func DashboardQueries(file string) (panels, variables []string, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, errors.WithStack(err)
	}
	var dashboard struct {
		Templating struct{ List []struct{ Query string } }
		Panels     []struct{ Targets []struct{ Expr string } }
	}
	err = json.Unmarshal(text, &dashboard)
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			panels = append(panels, target.Expr)
		}
	}
	for _, variable := range dashboard.Templating.List {
		variables = append(variables, variable.Query)
	}
	return panels, variables, errors.WithStack(err)
}

// MetricNames returns the names with this prefix that the queries use.
func MetricNames(prefix string, queries []string) (names []string) {
	pattern := regexp.MustCompile(`\b` + prefix + `\w+`)
	for _, query := range queries {
		names = append(names, pattern.FindAllString(query, -1)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "mysql_cluster" }) // a label
}
