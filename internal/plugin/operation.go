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

	"risso.dev/mysql-operator/internal/plugin/diagnosis"
)

const (
	pollInterval = 500 * time.Millisecond
	// operatorGracePeriod is how long the operator may take to notice a change before the plugin says that it is waiting.
	operatorGracePeriod = 5 * time.Second
)

// operationResult is the result of a verb that changes something.
type operationResult struct {
	Cluster   string `json:"cluster"`
	Operation string `json:"operation"`
	// State is Succeeded or Failed. It is Requested if the plugin did not see the operation end.
	State   string `json:"state"`
	Message string `json:"message"`
	// Backup names the MysqlBackup that `backup` created.
	Backup string `json:"backup,omitempty"`
}

func (r operationResult) writeText(w io.Writer) { fmt.Fprintln(w, printable(r.Message)) }

// operation is one run of a verb that changes something, and then waits for the change to take effect.
type operation struct {
	*plugin
	result  operationResult
	wait    bool
	timeout time.Duration
}

// newOperation adds --wait and --timeout to the command.
func (p *plugin) newOperation(command *cobra.Command, timeout time.Duration) *operation {
	o := &operation{plugin: p, result: operationResult{Operation: command.Name()}}
	command.Flags().BoolVar(&o.wait, "wait", true, "show the operation's progress until it ends")
	command.Flags().DurationVar(&o.timeout, "timeout", timeout, "how long to wait; the operation itself continues after that")
	return o
}

// follow polls the cluster until each step in turn is done, shows each new progress message, and prints the result.
// It retries after most errors, so it survives a restart of the API server.
func (o *operation) follow(ctx context.Context, t *target, steps ...step) error {
	verb := o.result.Operation
	o.result.Cluster, o.result.State = t.cluster.Name, "Requested"
	o.result.Message = verb + " requested; follow it with `" + t.commandLine("status") + "`"
	if !o.wait {
		return o.print(o.result)
	}
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	start, shown := time.Now(), ""
	for {
		message, done := "", false
		err := t.refresh(ctx)
		if err == nil {
			message, done, err = steps[0](ctx, t.cluster)
		}
		switch {
		case errors.As(err, new(permanentError)):
			o.result.State = "Failed"
			return o.fail(errors.Wrap(err, verb+" failed"))
		case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
			return o.fail(errors.Wrap(err, verb+" was requested, but cannot be followed"))
		case done && len(steps) == 1:
			o.result.State, o.result.Message = "Succeeded", message
			return o.print(o.result)
		case ctx.Err() != nil:
			return o.fail(errors.Errorf("no longer following the %s, which goes on: %s. See `%s`",
				verb, cmp.Or(shown, diagnosis.WaitingForOperator), t.commandLine("status")))
		case err != nil:
			message = "cannot read the cluster: " + err.Error()
		case done:
			steps = steps[1:]
		}
		if message != shown && (message != diagnosis.WaitingForOperator || time.Since(start) > operatorGracePeriod) {
			shown = message
			o.progressf("%4.0fs  %s", time.Since(start).Seconds(), message)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollInterval):
		}
	}
}

// fail returns the error for cobra to print. With --output it also prints the result, because a program expects one.
func (o *operation) fail(err error) error {
	o.result.Message = err.Error()
	if o.format != asText {
		_ = o.print(o.result) // The operation's error matters more than a failure to print.
	}
	return errors.New(printable(o.result.Message))
}
