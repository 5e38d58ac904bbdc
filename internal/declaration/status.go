package declaration

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
)

const maxMessageBytes = 2048

// verdict is what a status is to say. The zero value leaves it as it is.
type verdict struct {
	ready, stalled  bool
	reason, message string
	// revision is set if it is a leader's answer.
	revision string
}

func waiting(reason, format string, args ...any) verdict {
	return verdict{reason: reason, message: fmt.Sprintf(format, args...)}
}

func stalled(reason, format string, args ...any) verdict {
	return verdict{stalled: true, reason: reason, message: fmt.Sprintf(format, args...)}
}

// SetStatus brings the object's status up to date.
func (s Step) SetStatus(now time.Time) {
	if s.User != nil && s.Secret.Password != "" {
		s.User.Status.Binding.Name = s.User.BindingSecretName()
	}
	v := s.verdict
	if v.reason == "" {
		return
	}
	s.Status.ObservedGeneration, s.Status.Revision, s.Status.WasApplied = s.GetGeneration(), v.revision, s.Status.WasApplied || v.ready
	message := strings.ToValidUTF8(v.message[:min(len(v.message), maxMessageBytes)], "")
	set := func(kind string, isTrue bool) {
		condition := metav1.Condition{
			Type: kind, Status: metav1.ConditionFalse, Reason: v.reason, ObservedGeneration: s.GetGeneration(), LastTransitionTime: metav1.NewTime(now),
		}
		if isTrue {
			condition.Status = metav1.ConditionTrue
		}
		if isTrue || kind == v1alpha1.ConditionReady {
			condition.Message = message
		}
		meta.SetStatusCondition(&s.Status.Conditions, condition)
	}
	set(v1alpha1.ConditionReady, v.ready)
	set(v1alpha1.ConditionReconciling, !v.ready && !v.stalled)
	set(v1alpha1.ConditionStalled, v.stalled)
}
