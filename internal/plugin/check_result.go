package plugin

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/plugin/diagnosis"
)

// checkResult is the result of `check`.
type checkResult struct {
	Cluster   string   `json:"cluster"`
	Leader    string   `json:"leader"`
	Followers []string `json:"followers"`
	// Source is the server that a standby's leader was compared with. The remarks on the leader are about that.
	Source string `json:"source,omitempty"`
	// Equal is true only if everything was compared and no difference was found.
	Equal bool `json:"equal"`
	// Tables counts the tables and views that any member has.
	Tables      int           `json:"tables"`
	Different   []tableRemark `json:"different,omitempty"`
	NotCompared []tableRemark `json:"notCompared,omitempty"`
	// Remediation holds lines of advice, if any member differs.
	Remediation []string `json:"cure,omitempty"`
}

// tableRemark says why a table on one member differs, or was not compared.
type tableRemark struct {
	// Table may also be a database. It is empty if the remark is about the whole member.
	Table  string `json:"table,omitempty"`
	Member string `json:"member"`
	Reason string `json:"reason"`
}

func summarize(cluster *v1alpha1.MysqlCluster, outcomes []followerOutcome) checkResult {
	c := checkResult{Cluster: cluster.Name, Leader: cluster.Status.Leader, Followers: []string{}}
	tables := map[compare.Name]bool{}
	var rebuilds []string
	for _, o := range outcomes {
		if c.Source = cmp.Or(c.Source, o.source); o.source == "" {
			c.Followers = append(c.Followers, o.pod)
		}
		if o.err != nil {
			c.NotCompared = append(c.NotCompared, tableRemark{Member: o.pod, Reason: o.err.Error()})
		}
		for _, result := range o.results {
			if result.Name.Table != "" {
				tables[result.Name] = true
			}
			remark := tableRemark{Table: result.Name.String(), Member: o.pod, Reason: result.Reason}
			switch result.Outcome {
			case compare.Different:
				c.Different = append(c.Different, remark)
				if o.source == "" {
					rebuilds = append(rebuilds, "  "+diagnosis.PluginCommand(cluster, "rebuild", o.pod))
				}
			case compare.NotCompared:
				c.NotCompared = append(c.NotCompared, remark)
			case compare.Equal:
			}
		}
	}
	c.Tables, c.Equal = len(tables), len(c.Different)+len(c.NotCompared) == 0
	if len(rebuilds) > 0 {
		c.Remediation = slices.Concat(
			[]string{"If the leader has the right rows, rebuild each member that differs, one at a time:"}, slices.Compact(rebuilds),
			[]string{"If a follower has them, switch over to it, and then rebuild the others, one at a time:", "  " + diagnosis.PluginCommand(cluster, "switchover", "MEMBER")},
			[]string{"A rebuild copies only InnoDB's rows, so first convert any other table with ALTER TABLE … ENGINE=InnoDB."},
		)
	}
	if slices.ContainsFunc(c.Different, c.isAboutSource) {
		c.Remediation = append(c.Remediation, "The standby differs from its source, so do not promote it. To copy the source again, delete the cluster and its claims, and apply it again.")
	}
	return c
}

func (c checkResult) isAboutSource(remark tableRemark) bool { return remark.Member == c.Leader }

func (c checkResult) writeText(w io.Writer) {
	switch {
	case len(c.Followers) == 0 && c.Source != "":
	case len(c.Followers) == 0:
		fmt.Fprintf(w, "%s is the only member, so there is nothing to compare.\n", c.Leader)
	case c.Equal:
		fmt.Fprintf(w, "%s compared: %s the same rows as the leader, %s.\n", english.Plural(c.Tables, "table", ""),
			english.WordSeries(c.Followers, "and")+" "+english.PluralWord(len(c.Followers), "has", "have"), c.Leader)
	}
	if c.Equal && c.Source != "" {
		fmt.Fprintf(w, "The leader, %s, has the same rows as its source, %s.\n", c.Leader, c.Source)
	}
	writeRemarks(w, "Different from the source, "+c.Source+":", slices.DeleteFunc(slices.Clone(c.Different), func(r tableRemark) bool { return !c.isAboutSource(r) }))
	writeRemarks(w, "Different from the leader, "+c.Leader+":", slices.DeleteFunc(slices.Clone(c.Different), c.isAboutSource))
	writeRemarks(w, "Not compared:", c.NotCompared)
	for _, line := range c.Remediation {
		fmt.Fprintln(w, line)
	}
}

func writeRemarks(w io.Writer, heading string, remarks []tableRemark) {
	if len(remarks) == 0 {
		return
	}
	fmt.Fprintln(w, heading)
	table := newTabWriter(w)
	for _, remark := range remarks {
		fmt.Fprintf(table, "  %s\ton %s\t%s\n", printable(cmp.Or(remark.Table, "every table")), remark.Member, printable(remark.Reason))
	}
	_ = table.Flush() // Writing to memory cannot fail.
	fmt.Fprintln(w)
}

// err returns the error that `check` exits with. It repeats the first few tables, for a script that keeps only the standard error.
func (c checkResult) err() error {
	const maxNamed = 20
	var names []string
	for _, remark := range c.Different {
		names = append(names, printable(remark.Table))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case len(names) > maxNamed:
		return errors.Errorf("the members differ in %s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	case len(names) > 0:
		return errors.Errorf("the members differ in %s", strings.Join(names, ", "))
	case !c.Equal:
		return errors.New("no difference was found, but not everything could be compared")
	}
	return nil
}
