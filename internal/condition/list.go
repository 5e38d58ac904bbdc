package condition

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/clip"
)

// Find returns the condition of this type, or the zero condition if the list has none.
func Find(conditions []metav1.Condition, conditionType string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(conditions, conditionType), metav1.Condition{})
}

// Setter returns a function that sets one condition in the list. A condition's transition time moves to now only if
// its value changes.
func Setter(conditions *[]metav1.Condition, generation int64, now time.Time) func(conditionType string, isTrue bool, reason, message string) {
	return func(conditionType string, isTrue bool, reason, message string) {
		value := metav1.ConditionFalse
		if isTrue {
			value = metav1.ConditionTrue
		}
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: conditionType, Status: value, Reason: reason, Message: clip.Plain(message, 2*MaxMessageBytes),
			ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now),
		})
	}
}
