package applied

import (
	"encoding/json"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReadDeployment returns the pod template that a Deployment was given, or zero. A damaged annotation reads as zero too:
// it holds nothing that the spec cannot give again.
func ReadDeployment(deployment *appsv1.Deployment) corev1.PodTemplateSpec {
	var template corev1.PodTemplateSpec
	if deployment == nil {
		return template
	}
	if err := json.Unmarshal([]byte(deployment.Annotations[Annotation]), &template); err != nil {
		return corev1.PodTemplateSpec{}
	}
	return template
}

// WriteDeployment records the pod template that a Deployment is given.
func WriteDeployment(deployment *appsv1.Deployment, template corev1.PodTemplateSpec) error {
	text, err := json.Marshal(template)
	if err != nil {
		return errors.Wrap(err, "encoding the pod template")
	}
	metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, Annotation, string(text))
	return nil
}
