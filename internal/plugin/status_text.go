package plugin

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/util/duration"

	"risso.dev/mysql-operator/internal/protocol"
)

func (s status) writeText(w io.Writer) {
	fmt.Fprintf(w, "%s/%s is %s, with %d of %d members ready", s.Namespace, s.Name, cmp.Or(s.State, "new"), s.ReadyMembers, s.DesiredMembers)
	if s.Version != "" {
		fmt.Fprintf(w, ", on MySQL %s", printable(s.Version))
	}
	if s.Source != "" {
		fmt.Fprintf(w, ". It is a standby of %s", printable(s.Source))
	} else if s.ReadOnly {
		fmt.Fprint(w, ". It is read-only")
	}
	fmt.Fprint(w, "\n\n")

	table := newTabWriter(w)
	if len(s.Members) > 0 {
		fmt.Fprintln(table, "MEMBER\tROLE\tREADY\tLAG\tDISK\tNODE\tVERSION")
		for _, m := range slices.Concat(s.Members, s.ReadReplicas) {
			ready := "no"
			if m.Ready {
				ready = "yes"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", m.Name, printable(m.Role), ready, m.lag(), m.disk(), cmp.Or(m.Node, "-"), cmp.Or(printable(m.Version), "-"))
		}
		fmt.Fprintln(table)
	}
	for _, e := range s.Endpoints {
		fmt.Fprintf(table, "%s:\t%s\n", strings.ToUpper(e.For[:1])+e.For[1:], e.Address)
	}
	if s.Gateway != nil {
		fmt.Fprintf(table, "Gateway's sessions:\t%s\n", s.Gateway.summary())
	}
	fmt.Fprintf(table, "Backups:\t%s\n", s.backups())
	_ = table.Flush() // Writing to memory cannot fail.
	if s.Gateway != nil {
		s.Gateway.writePinned(w)
	}

	for _, f := range s.Findings {
		fmt.Fprintf(w, "\n%s (%s): %s\n", f.Severity, printable(f.Reason), printable(f.Message))
		for _, detail := range f.Details {
			fmt.Fprintf(w, "  - %s\n", printable(detail))
		}
		if f.NextStep != "" {
			fmt.Fprintf(w, "  Next: %s\n", printable(f.NextStep))
		}
	}
}

func (m memberRow) lag() string {
	switch {
	case m.Stats != nil && m.SourceLagSeconds != nil:
		return seconds(*m.SourceLagSeconds)
	case m.Role != string(protocol.Follower) && m.Role != string(protocol.Replica):
		return "-"
	case m.Stats == nil || m.LagSeconds == nil:
		return "?"
	}
	return seconds(*m.LagSeconds)
}

func seconds(count float64) string {
	return time.Duration(count * float64(time.Second)).Round(100 * time.Millisecond).String()
}

func (m memberRow) disk() string {
	if m.Stats == nil || m.VolumeUsedBytes+m.VolumeFreeBytes == 0 {
		return "?"
	}
	size := m.VolumeUsedBytes + m.VolumeFreeBytes
	return fmt.Sprintf("%.0f%% of %s", 100*float64(m.VolumeUsedBytes)/float64(size), humanize.IBytes(size))
}

func (s status) backups() string {
	if !s.hasStorage {
		return "none are taken, because spec.backup.storage is unset"
	}
	parts := []string{"none has succeeded"}
	if last := s.Backup.LastSuccessTime; !last.IsZero() {
		parts[0] = "the last good one ended " + duration.HumanDuration(s.time.Sub(last.Time)) + " ago"
	}
	if next := s.Backup.NextTime; next.After(s.time) {
		parts = append(parts, "the next is in "+duration.HumanDuration(next.Sub(s.time)))
	}
	if from, until := s.Backup.RestorableFrom, s.Backup.RestorableUntil; until.After(from.Time) {
		parts = append(parts, "restorable from "+from.UTC().Format(time.RFC3339)+" until "+until.UTC().Format(time.RFC3339))
	}
	return strings.Join(parts, "; ")
}
