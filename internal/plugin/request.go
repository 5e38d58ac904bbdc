package plugin

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
)

// These verbs set a request's annotation.

func (p *plugin) switchoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "switchover [CLUSTER [MEMBER]]", Short: "Move the leader to another member, losing no write", Args: cobra.MaximumNArgs(2),
		Example: "  kubectl mysql switchover sample\n  kubectl mysql switchover sample sample-mysql-2",
	}
	o := p.newOperation(command, 5*time.Minute)
	command.Flags().Lookup("timeout").DefValue = "5m plus twice spec.failover.handoverWait"
	return p.verb(command, func(command *cobra.Command, t *target, args []string) (err error) {
		member := mysqlcluster.AnyMember
		if len(args) > 0 && args[0] != member {
			if member, err = t.member(args[0]); err != nil {
				return err
			}
		}
		if !command.Flags().Changed("timeout") {
			// The leader may wait that long for a write, and as long again for its rollback or for a follower to apply it.
			o.timeout += 2 * t.handoverWait()
		}
		return o.request(command.Context(), t, string(protocol.Switchover), member)
	})
}

// handoverWait is that of the spec, or else the operator's default.
func (t *target) handoverWait() time.Duration {
	wait, err := time.ParseDuration(string(t.cluster.Spec.Failover.HandoverWait))
	if err != nil {
		return 10 * time.Minute
	}
	return wait
}

func (p *plugin) restartCommand() *cobra.Command {
	command := &cobra.Command{Use: "restart [CLUSTER]", Short: "Replace every member's pod, the leader's last", Args: cobra.MaximumNArgs(1)}
	o := p.newOperation(command, time.Hour)
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		if err := t.requireResumed(); err != nil {
			return err
		}
		answered, err := t.request(command.Context(), mysqlcluster.RestartRequest, "now")
		if err != nil {
			return err
		}
		return o.follow(command.Context(), t, t.unlessStalled(answered))
	})
}

func (p *plugin) rebuildCommand() *cobra.Command {
	command := &cobra.Command{Use: "rebuild CLUSTER MEMBER", Short: "Replace a follower's data with a fresh clone", Args: cobra.ExactArgs(2)}
	o := p.newOperation(command, 6*time.Hour)
	return p.verb(command, func(command *cobra.Command, t *target, args []string) error {
		member, err := t.member(args[0])
		if err != nil {
			return err
		}
		return o.request(command.Context(), t, string(protocol.Rebuild), member)
	})
}

func (p *plugin) forceLeaderCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "force-leader CLUSTER MEMBER", Short: "Recover from lost quorum, accepting that writes may be lost", Args: cobra.ExactArgs(2),
		Long: "Make a member the leader although no election can finish. Acknowledged writes that it lacks are lost,\n" +
			"and members that hold them are rebuilt. It asks first.",
	}
	o := p.newOperation(command, 10*time.Minute)
	sure := command.Flags().BoolP("yes", "y", false, "do not ask")
	return p.verb(command, func(command *cobra.Command, t *target, args []string) error {
		member, err := t.member(args[0])
		if err == nil && !*sure {
			err = p.confirmForce(command.Context(), t, member)
		}
		if err != nil {
			return err
		}
		return o.request(command.Context(), t, string(protocol.ForceLeader), member)
	})
}

func (p *plugin) confirmForce(ctx context.Context, t *target, member string) error {
	p.tell("%s/%s is %s: %s", t.namespace, t.cluster.Name, t.cluster.Status.State, t.cluster.Status.LastOperation.Message)
	p.tell("Acknowledged writes that %s does not hold will be LOST. If the other members can come back, wait for them instead.", member)
	fmt.Fprintf(p.ErrOut, "Force %s to lead? Type yes to go on: ", member)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(io.LimitReader(p.In, 256)).ReadString('\n') // the end of the input is no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "yes" || answer == "y" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("not confirmed, so nothing was changed. A script passes --yes")
}

func (o *operation) request(ctx context.Context, t *target, kind, subject string) error {
	answered, err := t.request(ctx, kind, subject)
	if err != nil {
		return err
	}
	return o.follow(ctx, t, answered)
}

// request asks anew, and returns the step that waits for the answer.
func (t *target) request(ctx context.Context, kind, subject string) (step, error) {
	key, value := v1alpha1.GroupVersion.Group+"/"+kind, subject+"@"+time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	if t.cluster.Status.ObservedGeneration < 1 {
		return nil, errors.New("the operator has not seen this cluster yet, and would ignore the request: check that it runs")
	}
	if err := t.patch(ctx, value, "metadata", "annotations", key); err != nil {
		return nil, err
	}
	return func(context.Context) (string, bool, error) {
		for _, request := range t.cluster.Status.Requests {
			switch {
			case request.Type != kind || request.Value != value:
			case request.State == v1alpha1.RequestSucceeded:
				return request.Message, true, nil
			case request.State == v1alpha1.RequestPending, request.State == v1alpha1.RequestRunning:
				return cmp.Or(t.progress(request.Message), "it is under way"), false, nil
			default:
				return "", false, failure{errors.New(request.Message)}
			}
		}
		if t.cluster.Annotations[key] != value {
			return "", false, failure{errors.New("its annotation was replaced or removed before the operator saw it")}
		}
		return unseen, false, nil
	}, nil
}

// progress adds what the cluster and its leader are waiting for.
func (t *target) progress(message string) string {
	status := t.cluster.Status
	if status.LastOperation.State != v1alpha1.OperationSucceeded {
		message += "; " + status.LastOperation.Message
	}
	for _, member := range status.Members {
		if member.Name == status.Leader && !strings.Contains(message, member.Message) {
			message += "; " + member.Name + ": " + member.Message
		}
	}
	return strings.TrimPrefix(message, "; ")
}

// patch sets the one field at this path of the cluster.
func (t *target) patch(ctx context.Context, value any, path ...string) error {
	document, err := json.Marshal(value)
	for i := len(path) - 1; i >= 0 && err == nil; i-- {
		document, err = json.Marshal(map[string]json.RawMessage{path[i]: document})
	}
	if err == nil {
		err = t.api.Patch(ctx, t.cluster, client.RawPatch(types.MergePatchType, document), client.FieldOwner("kubectl-mysql"))
	}
	return errors.Wrap(err, "changing the cluster")
}

func (t *target) requireResumed() error {
	if t.cluster.Spec.Paused {
		return errors.Errorf("the cluster is paused, so no pod would be replaced. First run `%s`", t.command("resume"))
	}
	return nil
}
