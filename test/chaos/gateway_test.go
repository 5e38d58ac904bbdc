//go:build sandbox

package chaos

import (
	"context"
	"database/sql"
	"fmt"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// gatewayTimeout outlasts most pauses, so that the sessions which are held also move.
const gatewayTimeout = 30 * time.Second

var lastToken atomic.Int64

func (w *work) startGatewayClients(t *testing.T, cluster *harness.Cluster) {
	writer, reader := cluster.Gateway(t, protocol.MysqlPort), cluster.Gateway(t, protocol.ProxyReadPort)
	w.light.tally.addWork(movesChecked, 0)
	for range 2 {
		w.light.start(t, writer, job{"turns on a register, through the gateway", 120 * time.Millisecond, gatewayTimeout, w.useRegister})
		w.light.start(t, writer, job{"checks of a session's state", 400 * time.Millisecond, gatewayTimeout, (&stateful{work: w}).turn})
	}
	w.light.start(t, writer, job{"transfers through the gateway", 500 * time.Millisecond, gatewayTimeout, transfer})
	w.light.start(t, reader, job{"sums through the gateway", 500 * time.Millisecond, gatewayTimeout, w.audit})
}

// stateful is a client that relies, in each turn, on what it left in its session in the last.
type stateful struct {
	*work
	conn *sql.Conn
	// insert is prepared once for each session. token and id belong to the last turn's row.
	insert    *sql.Stmt
	token, id int64
	member    string
}

func (c *stateful) turn(ctx context.Context, s session) (err error) {
	if c.conn != s.Conn {
		*c = stateful{work: c.work, conn: s.Conn, member: s.member}
		if c.insert, err = s.PrepareContext(ctx, "INSERT INTO tokens (token) VALUES (?)"); err != nil {
			return err
		}
	} else if err := c.check(ctx, s); err != nil {
		return err
	}
	c.token = 1000 + lastToken.Add(1)
	result, err := c.insert.ExecContext(ctx, c.token)
	if err != nil {
		return err
	}
	if c.id, err = result.LastInsertId(); err != nil {
		return err
	}
	return s.run(ctx, fmt.Sprint("SET group_concat_max_len = ", c.token))
}

func (c *stateful) check(ctx context.Context, s session) error {
	var token, id int64
	var member string
	if err := s.QueryRowContext(ctx, "SELECT @@group_concat_max_len, LAST_INSERT_ID(), @@hostname").Scan(&token, &id, &member); err != nil {
		return err
	}
	if token != c.token || id != c.id {
		wrong := fmt.Sprintf("at %s on %s a session had the token %d and the ID %d, after %d and %d on %s", clock(time.Now()), member, token, id, c.token, c.id, c.member)
		c.note(func() { c.wrongAnswers = append(c.wrongAnswers, wrong) })
	}
	if member != c.member {
		c.light.tally.addWork(movesChecked, 1)
	}
	c.member = member
	return nil
}

const movesChecked = "of those checks on another member than the last"

func checkNothingRanTwice(t *testing.T, writer harness.Login) {
	harness.Must(t, writer.Expect("SELECT token FROM tokens GROUP BY token HAVING COUNT(*) > 1", ""))
}

// onGateway hits one of the gateways' pods.
func onGateway(act func(e *episode, pod *corev1.Pod) error) injector {
	return func(e *episode) (hit, error) {
		var pods corev1.PodList
		err := e.cluster.List(&pods, client.MatchingLabels(names.Cluster{Names: e.cluster.Names}.GatewaySelector()))
		if err != nil || len(pods.Items) == 0 {
			return hit{}, err
		}
		pod := &pods.Items[e.random.IntN(len(pods.Items))]
		return hit{subject: pod.Name}, act(e, pod)
	}
}

func deleteGateway(e *episode, pod *corev1.Pod) error {
	return e.cluster.API.Delete(e.t.Context(), pod)
}

func killGateway(_ *episode, pod *corev1.Pod) error {
	for _, process := range harness.ProcessesOf(pod) {
		if process.Name == "mysql-operator" {
			return syscall.Kill(process.PID, syscall.SIGKILL)
		}
	}
	return fmt.Errorf("%s is not running", pod.Name)
}
