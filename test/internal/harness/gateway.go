package harness

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

// Gateway logs in as the application, through this port of the gateway's Service.
func (c *Cluster) Gateway(t *testing.T, port int) Login {
	t.Helper()
	return c.application(t, names.Cluster{Names: c.Names}.Gateway(), port)
}

// PodsOf returns the running pods of a component, such as "gateway" or "proxy", that are not stopping.
func (c *Cluster) PodsOf(t *testing.T, component string) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	Must(t, c.List(&pods, client.MatchingLabels(names.Cluster{Names: c.Names}.SelectorOf(component))))
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	})
}

// GatewayTotal adds up the series of this name, over all gateways.
func (c *Cluster) GatewayTotal(t *testing.T, name string) (total int) {
	t.Helper()
	for _, pod := range c.PodsOf(t, "gateway") {
		for line := range strings.Lines(string(testkit.Must(Scrape(pod.Status.PodIP, protocol.ProbePort))(t))) {
			if strings.HasPrefix(line, name+"{") {
				total += int(testkit.Must(strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64))(t))
			}
		}
	}
	return total
}

// Sessions opens connections that no pool can replace unseen. Each has a setting of its own, which Survivors looks for.
func (l Login) Sessions(t *testing.T, count int) (sessions []*sql.Conn) {
	t.Helper()
	pool := l.Pool(t)
	pool.SetMaxIdleConns(0)
	for i := range count {
		session := testkit.Must(pool.Conn(t.Context()))(t)
		t.Cleanup(func() { _ = session.Close() })
		testkit.Must(session.ExecContext(t.Context(), "SET group_concat_max_len = ?", firstMark+i))(t)
		sessions = append(sessions, session)
	}
	return sessions
}

const firstMark = 5000

// Survivors counts those of Sessions that still answer. It fails the test if one has lost its setting.
func Survivors(t *testing.T, sessions []*sql.Conn) (count int) {
	t.Helper()
	for i, session := range sessions {
		mark, err := queryMark(t, session)
		if err == nil && mark != firstMark+i {
			t.Errorf("session %d goes on with the setting %d", i, mark)
		} else if err == nil {
			count++
		}
	}
	return count
}

func queryMark(t *testing.T, session *sql.Conn) (mark int, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), ReactionTime)
	defer cancel()
	err = session.QueryRowContext(ctx, "SELECT @@group_concat_max_len").Scan(&mark)
	return mark, err
}
