package plugin

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/compare"
)

// checked is the result of `check`.
type checked struct {
	Cluster   string   `json:"cluster"`
	Leader    string   `json:"leader"`
	Followers []string `json:"followers"`
	// Equal is set only if everything was compared.
	Equal bool `json:"equal"`
	// Tables counts the tables and views that any member has.
	Tables      int           `json:"tables"`
	Different   []tableRemark `json:"different,omitempty"`
	NotCompared []tableRemark `json:"notCompared,omitempty"`
	Cure        []string      `json:"cure,omitempty"`
}

type tableRemark struct {
	// Table may also be a database. It is empty if the remark is about all of the member.
	Table  string `json:"table,omitempty"`
	Member string `json:"member"`
	Reason string `json:"reason"`
}

func summarize(t *target, outcomes []followerOutcome) checked {
	c := checked{Cluster: t.cluster.Name, Leader: t.cluster.Status.Leader, Followers: []string{}}
	tables := map[compare.Name]bool{}
	var rebuilds []string
	for _, o := range outcomes {
		c.Followers = append(c.Followers, o.pod)
		if o.err != nil {
			c.NotCompared = append(c.NotCompared, tableRemark{Member: o.pod, Reason: o.err.Error()})
		}
		for _, result := range o.results {
			if result.Name.Table != "" {
				tables[result.Name] = true
			}
			switch remark := (tableRemark{result.Name.String(), o.pod, result.Reason}); result.Verdict {
			case compare.Different:
				c.Different = append(c.Different, remark)
				rebuilds = append(rebuilds, "  "+t.command("rebuild", o.pod))
			case compare.NotCompared:
				c.NotCompared = append(c.NotCompared, remark)
			case compare.Equal:
			}
		}
	}
	c.Tables, c.Equal = len(tables), len(c.Different)+len(c.NotCompared) == 0
	if len(rebuilds) > 0 {
		c.Cure = slices.Concat(
			[]string{"If the leader has the right rows, rebuild each member that differs, one at a time:"}, slices.Compact(rebuilds),
			[]string{"If a follower has them, switch over to it, and then rebuild the others, one at a time:", "  " + t.command("switchover", "MEMBER")},
			[]string{"A rebuild copies only InnoDB's rows, so first convert any other table with ALTER TABLE … ENGINE=InnoDB."},
		)
	}
	return c
}

func (c checked) writeText(w io.Writer) {
	switch {
	case len(c.Followers) == 0:
		fmt.Fprintf(w, "%s is the only member, so there is nothing to compare.\n", c.Leader)
	case c.Equal:
		fmt.Fprintf(w, "%s compared: %s the same rows as the leader, %s.\n", english.Plural(c.Tables, "table", ""),
			english.WordSeries(c.Followers, "and")+" "+english.PluralWord(len(c.Followers), "has", "have"), c.Leader)
	}
	writeRemarks(w, "Different from the leader, "+c.Leader+":", c.Different)
	writeRemarks(w, "Not compared:", c.NotCompared)
	for _, line := range c.Cure {
		fmt.Fprintln(w, line)
	}
}

func writeRemarks(w io.Writer, heading string, remarks []tableRemark) {
	if len(remarks) == 0 {
		return
	}
	fmt.Fprintln(w, heading)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, remark := range remarks {
		if remark.Table == "" {
			remark.Table = "every table"
		}
		fmt.Fprintf(table, "  %s\ton %s\t%s\n", printable(remark.Table), remark.Member, printable(remark.Reason))
	}
	_ = table.Flush() // it writes to memory
	fmt.Fprintln(w)
}

// failure names the first few tables too, for a script that keeps only the standard error.
func (c checked) failure() error {
	const maxNamed = 20
	var names []string
	for _, remark := range c.Different {
		names = append(names, printable(remark.Table))
	}
	slices.Sort(names)
	switch names = slices.Compact(names); {
	case len(names) > maxNamed:
		return errors.Errorf("the members differ in %s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	case len(names) > 0:
		return errors.Errorf("the members differ in %s", strings.Join(names, ", "))
	case !c.Equal:
		return errors.New("no difference was found, but not everything could be compared")
	}
	return nil
}
