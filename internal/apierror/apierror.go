// Package apierror sorts the API server's errors.
package apierror

import apierrors "k8s.io/apimachinery/pkg/api/errors"

// IsRejection reports whether validation, a quota or a policy has refused a write, so that a prompt retry would not help.
func IsRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
}
