package plugin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"risso.dev/mysql-operator/internal/protocol"
)

// gatewaySessions adds up the sessions of the gateways.
type gatewaySessions struct {
	// Pods is how many gateways run, and Answered how many of those are counted here.
	Pods     int              `json:"pods"`
	Answered int              `json:"answered"`
	Sessions int              `json:"sessions"`
	Pinned   []pinnedSessions `json:"pinned"`
}

// pinnedSessions are those that a change of their member would close, for one reason.
type pinnedSessions struct {
	Reason   protocol.Pin `json:"reason"`
	Sessions int          `json:"sessions"`
	Message  string       `json:"message,omitempty"`
}

// gatewaySessions returns nil unless the gateway is enabled.
func (t *target) gatewaySessions(ctx context.Context, pods []corev1.Pod) *gatewaySessions {
	if !t.cluster.Spec.Gateway.Enabled {
		return nil
	}
	var gateways []string
	for _, pod := range pods {
		if labels.SelectorFromSet(t.names.GatewaySelector()).Matches(labels.Set(pod.Labels)) && pod.Status.Phase == corev1.PodRunning {
			gateways = append(gateways, pod.Name)
		}
	}
	return addUpSessions(statsOf[protocol.GatewayStats](ctx, t, gateways))
}

func addUpSessions(stats []protocol.GatewayStats, errs []error) *gatewaySessions {
	total, pinned := &gatewaySessions{Pods: len(stats), Pinned: []pinnedSessions{}}, map[protocol.Pin]int{}
	for i, gateway := range stats {
		if errs[i] != nil {
			continue
		}
		total.Answered++
		total.Sessions += gateway.Sessions
		for reason, sessions := range gateway.Pinned {
			pinned[reason] += sessions
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(pinned)) {
		total.Pinned = append(total.Pinned, pinnedSessions{Reason: reason, Sessions: pinned[reason], Message: reason.Explain()})
	}
	slices.SortStableFunc(total.Pinned, func(a, b pinnedSessions) int { return cmp.Compare(b.Sessions, a.Sessions) })
	return total
}

func (g *gatewaySessions) summary() string {
	if g.Answered == 0 {
		return "unknown, because no gateway answered"
	}
	pinned := 0
	for _, group := range g.Pinned {
		pinned += group.Sessions
	}
	text := fmt.Sprintf("%d open, %d pinned", g.Sessions, pinned)
	if g.Answered < g.Pods {
		text += ", not counting " + english.Plural(g.Pods-g.Answered, "gateway", "") + " that did not answer"
	}
	return text
}

func (g *gatewaySessions) writePinned(w io.Writer) {
	if len(g.Pinned) == 0 {
		return
	}
	fmt.Fprint(w, "\nA change of leader closes these pinned sessions:\n")
	table := newTabWriter(w)
	for _, group := range g.Pinned {
		fmt.Fprintf(table, "  %d\t%s\t%s\n", group.Sessions, printable(string(group.Reason)), group.Message)
	}
	_ = table.Flush() // Writing to memory cannot fail.
}
