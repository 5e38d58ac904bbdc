package syncer

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These annotations list the keys that came from the spec. A key that leaves the spec is then removed, while one that
// another controller has added stays.
const (
	appliedLabels      = "mysql.risso.dev/applied-labels"
	appliedAnnotations = "mysql.risso.dev/applied-annotations"
)

// setMetadata adds labels and the user's annotations, and removes those that the user no longer asks for.
func setMetadata(subject metav1.Object, labels, userLabels, userAnnotations map[string]string) {
	applied := subject.GetAnnotations()
	subject.SetLabels(replaceKeys(subject.GetLabels(), applied[appliedLabels], labels))
	annotations := replaceKeys(applied, applied[appliedAnnotations], userAnnotations)
	for list, user := range map[string]map[string]string{appliedLabels: userLabels, appliedAnnotations: userAnnotations} {
		delete(annotations, list)
		if len(user) > 0 {
			annotations[list] = strings.Join(slices.Sorted(maps.Keys(user)), ",")
		}
	}
	subject.SetAnnotations(annotations)
}

func replaceKeys(stored map[string]string, appliedKeys string, wanted map[string]string) map[string]string {
	next := map[string]string{}
	maps.Copy(next, stored)
	for key := range strings.SplitSeq(appliedKeys, ",") {
		delete(next, key)
	}
	maps.Copy(next, wanted)
	return next
}
