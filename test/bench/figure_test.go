//go:build sandbox

package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

var runs = flag.Int("runs", 5, "how many times to measure each figure")

// figures holds all that has been measured, for the table at the end.
var figures []*figure

// notes holds the figures that are no times.
var notes []string

type figure struct {
	name string
	// target is zero for a figure that has none.
	target time.Duration
	runs   []time.Duration
}

func newFigure(name string, target time.Duration) *figure {
	created := &figure{name: name, target: target}
	figures = append(figures, created)
	return created
}

func (f *figure) record(t *testing.T, run time.Duration) {
	t.Helper()
	f.runs = append(f.runs, run)
	t.Logf("%s, run %d: %s s", f.name, len(f.runs), seconds(run))
}

func (f *figure) median() time.Duration { return median(f.runs) }

func median[Value time.Duration | float64](values []Value) Value {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (f *figure) row() string {
	target, outcome := "", ""
	if f.target > 0 {
		target, outcome = seconds(f.target), "met"
		if f.median() > f.target {
			outcome = "MISSED"
		}
	}
	var each []string
	for _, run := range f.runs {
		each = append(each, seconds(run))
	}
	return strings.Join([]string{f.name, seconds(f.median()), target, outcome, strings.Join(each, " ")}, "\t")
}

// ratio compares the medians of two figures from one run. Its target is zero if it has none.
type ratio struct {
	of, to *figure
	target float64
}

var ratios []ratio

func compare(of, to *figure, target float64) { ratios = append(ratios, ratio{of, to, target}) }

func (r ratio) row() string {
	value, target, outcome := r.of.median().Seconds()/r.to.median().Seconds(), "", ""
	if r.target > 0 {
		target, outcome = fmt.Sprintf("%.2f", r.target), "met"
		if value > r.target {
			outcome = "MISSED"
		}
	}
	return strings.Join([]string{r.of.name, fmt.Sprintf("%.3f", value), target, outcome, r.to.name}, "\t")
}

func seconds(duration time.Duration) string { return fmt.Sprintf("%.2f", duration.Seconds()) }

func TestMain(m *testing.M) {
	m.Run()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSECONDS\tMEDIAN\tTARGET\t\tRUNS")
	for _, figure := range figures {
		if len(figure.runs) > 0 {
			fmt.Fprintln(table, figure.row())
		}
	}
	fmt.Fprintln(table, "\nRATIO OF\tMEDIANS\tTARGET\t\tTO")
	for _, ratio := range ratios {
		if len(ratio.of.runs) > 0 && len(ratio.to.runs) > 0 {
			fmt.Fprintln(table, ratio.row())
		}
	}
	_ = table.Flush()
	fmt.Println(strings.Join(notes, "\n"))
}
