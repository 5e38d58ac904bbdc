package podhealth

import corev1 "k8s.io/api/core/v1"

// ResizeFailure says why a PVC has not got the size that it asks for, if an attempt to resize it has failed.
func ResizeFailure(pvc *corev1.PersistentVolumeClaim) (cause string, failed bool) {
	for _, c := range pvc.Status.Conditions {
		if c.Type == corev1.PersistentVolumeClaimControllerResizeError || c.Type == corev1.PersistentVolumeClaimNodeResizeError {
			return c.Message, true
		}
	}
	switch state := pvc.Status.AllocatedResourceStatuses[corev1.ResourceStorage]; state {
	case corev1.PersistentVolumeClaimControllerResizeInfeasible, corev1.PersistentVolumeClaimNodeResizeInfeasible:
		return string(state), true
	default:
		return "", false
	}
}
