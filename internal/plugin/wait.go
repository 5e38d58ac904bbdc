package plugin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"risso.dev/mysql-operator/api/v1alpha1"
)

const (
	pollInterval = 500 * time.Millisecond
	// operatorPatience is how long the operator may take to notice, before that is worth a word.
	operatorPatience = 5 * time.Second
	// stallPatience is how long a cluster may be Stalled before a verb gives up. The verb may be what mends it.
	stallPatience = 30 * time.Second
)

// failure is an operation's own bad end. After any other error it may still succeed.
type failure struct{ error }

// outcome is the result of a verb that changes something.
type outcome struct {
	Cluster   string `json:"cluster"`
	Operation string `json:"operation"`
	// State is Succeeded, Failed, or Requested if its end was not seen.
	State   string `json:"state"`
	Message string `json:"message"`
	// Backup names the MysqlBackup that was made.
	Backup string `json:"backup,omitempty"`
}

func (o outcome) writeText(w io.Writer) { fmt.Fprintln(w, printable(o.Message)) }

// operation is a verb that takes time.
type operation struct {
	*plugin
	outcome
	wait    bool
	timeout time.Duration
}

func (p *plugin) newOperation(command *cobra.Command, timeout time.Duration) *operation {
	o := &operation{plugin: p, outcome: outcome{Operation: command.Name()}}
	command.Flags().BoolVar(&o.wait, "wait", true, "follow it until it ends")
	command.Flags().DurationVar(&o.timeout, "timeout", timeout, "how long to follow it; it goes on after that")
	return o
}

// step looks once. Its message is the progress, or the result once it is done.
type step func(context.Context) (message string, done bool, err error)

// follow shows each new message until the last step is done, and prints the outcome. It outlasts a restart of the API server.
func (o *operation) follow(ctx context.Context, t *target, steps ...step) error {
	o.Cluster, o.State, o.Message = t.cluster.Name, "Requested", o.Operation+" requested; follow it with `"+t.command("status")+"`"
	if !o.wait {
		return o.print(o.outcome)
	}
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	for start, shown := time.Now(), ""; ; {
		message, done, err := "", false, t.refresh(ctx)
		if err == nil {
			message, done, err = steps[0](ctx)
		}
		switch {
		case errors.As(err, new(failure)):
			o.State = "Failed"
			return o.fail(errors.Wrap(err, o.Operation+" failed"))
		case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
			return o.fail(errors.Wrap(err, o.Operation+" was requested, but cannot be followed"))
		case done && len(steps) == 1:
			o.State, o.Message = "Succeeded", message
			return o.print(o.outcome)
		case ctx.Err() != nil:
			return o.fail(errors.Errorf("no longer following the %s, which goes on: %s. See `%s`", o.Operation, cmp.Or(shown, unseen), t.command("status")))
		case err != nil:
			message = "cannot read the cluster: " + err.Error()
		case done:
			steps = steps[1:]
		}
		if message != shown && (message != unseen || time.Since(start) > operatorPatience) {
			shown = message
			o.tell("%4.0fs  %s", time.Since(start).Seconds(), message)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollInterval):
		}
	}
}

// fail prints the outcome only for programs. People get the error.
func (o *operation) fail(err error) error {
	if o.Message = err.Error(); o.format != "" {
		_ = o.print(o.outcome) // the error matters more
	}
	return errors.New(printable(o.Message))
}

const unseen = "waiting for the operator; if this lasts, check that it runs and watches this namespace"

func (t *target) observed() bool { return t.cluster.Status.ObservedGeneration >= t.cluster.Generation }

// unlessStalled fails a step once the cluster has needed a person for a while.
func (t *target) unlessStalled(next step) step {
	var since time.Time
	return func(ctx context.Context) (string, bool, error) {
		message, done, err := next(ctx)
		switch conditions := t.cluster.Status.Conditions; {
		case done || err != nil || !t.observed() || !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
			since = time.Time{}
		case since.IsZero():
			since = time.Now()
		case time.Since(since) > stallPatience:
			err = failure{errors.Errorf("the cluster is stalled: %s", meta.FindStatusCondition(conditions, v1alpha1.ConditionStalled).Message)}
		}
		return message, done, err
	}
}

// ready is done once the cluster is as its newest spec asks.
func (t *target) ready(context.Context) (string, bool, error) {
	if !t.observed() {
		return unseen, false, nil
	}
	return t.cluster.Status.LastOperation.Message, meta.IsStatusConditionTrue(t.cluster.Status.Conditions, v1alpha1.ConditionReady), nil
}
