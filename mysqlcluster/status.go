package mysqlcluster

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/status"
)

// The reasons of the Stalled condition that the syncers give.
const (
	ReasonInvalidSpec   = condition.ReasonInvalidSpec
	ReasonInvalidSecret = condition.ReasonInvalidSecret
	ReasonNameTaken     = condition.ReasonNameTaken
	ReasonObjectRefused = condition.ReasonObjectRefused
	ReasonResizeFailed  = condition.ReasonResizeFailed
)

// Stall is an error that no retry can fix. It sets the Stalled condition, and its message says what to do.
type Stall struct {
	Reason  string
	Message string
}

// Stallf returns a Stall with a formatted message.
func Stallf(reason, format string, args ...any) *Stall {
	return (*Stall)(condition.Causef(reason, format, args...))
}

func (s *Stall) Error() string { return s.Message }

// asStall gives an error of the pipeline's the released type, if it needs an administrator.
func asStall(err error) error {
	if cause, ok := errors.AsType[*condition.Cause](err); ok {
		return (*Stall)(cause)
	}
	return err
}

// NextStatus returns the status after a reconcile that met these errors. It equals the stored one unless something has
// changed that an administrator would want to know.
func (c *Cluster) NextStatus(errs []error) v1alpha1.MysqlClusterStatus {
	causes := slices.Clone(errs)
	for i, err := range errs {
		if stall, ok := errors.AsType[*Stall](err); ok {
			causes[i] = (*condition.Cause)(stall)
		}
	}
	return status.Next(c.plan(), causes)
}

// Events returns the Events that announce the change from the stored status to the next one. Create them before that
// status is stored. Each has a fixed name, so a second attempt creates no second Event.
func (c *Cluster) Events(next v1alpha1.MysqlClusterStatus) []*corev1.Event {
	return status.Events(c.plan(), next)
}

// NextOperation returns next with its time, which moves to now only if next differs from last.
func NextOperation(last, next v1alpha1.Operation, now metav1.Time) v1alpha1.Operation {
	return status.NextOperation(last, next, now)
}
