// Package apierror classifies the errors of the Kubernetes API server.
package apierror

import apierrors "k8s.io/apimachinery/pkg/api/errors"

// IsRejection reports whether validation, a quota or a policy has rejected a write. Retrying at once would not help.
func IsRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
}
