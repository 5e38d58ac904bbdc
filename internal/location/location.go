// Package location describes a place where backups are stored, in the terms that the operator needs: which of the
// user's objects it depends on, and what a pod needs to reach it. The operator itself never reaches a storage.
//
// Each kind of storage has one file, and a case in Of. Nothing else in the operator asks which kind a storage is.
package location

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/protocol"
)

// Location is a v1alpha1.Storage of any kind.
type Location struct {
	// Remote is what Jobs and agents are told. It is zero for a volume.
	Remote protocol.Location
	// PVCName names the user's PVC that Jobs mount, if there is one.
	PVCName string
	// SecretName names the user's Secret with the credentials, if there is one, and Keys lists what is read from it.
	SecretName string
	Keys       []Key

	// field is its name under spec.backup.storage, for messages.
	field string
}

// Key is one key of a storage's Secret.
type Key struct {
	Name     string
	Required bool
}

// Of returns the location of a storage, or the zero Location for nil.
func Of(storage *v1alpha1.Storage) Location {
	switch {
	case storage == nil:
	case storage.Volume != nil:
		return ofVolume(storage)
	case storage.S3 != nil:
		return ofS3(storage)
	}
	return Location{}
}

// maxCredentialBytes leaves room for a bundle of CA certificates, and is within what an environment variable may hold.
const maxCredentialBytes = 100 << 10

// Check says why nothing can be stored here, as far as the user's Secret and PVC show. Pass nil for one that does not exist.
func (l Location) Check(secret *corev1.Secret, pvc *corev1.PersistentVolumeClaim) *condition.Cause {
	switch {
	case l.PVCName != "":
		return l.checkPVC(pvc)
	case l.SecretName != "":
		return l.checkSecret(secret)
	}
	return nil
}

func (l Location) checkSecret(secret *corev1.Secret) *condition.Cause {
	if secret == nil {
		return l.unusable(condition.ReasonSecretMissing, "the Secret %s does not exist", l.SecretName)
	}
	for _, key := range l.Keys {
		switch size := len(secret.Data[key.Name]); {
		case size == 0 && key.Required:
			return l.unusable(condition.ReasonInvalidSecret, "the Secret %s has no key %q", l.SecretName, key.Name)
		case size > maxCredentialBytes:
			return l.unusable(condition.ReasonInvalidSecret, "%q in the Secret %s is over %d KiB", key.Name, l.SecretName, maxCredentialBytes>>10)
		}
	}
	return nil
}

func (l Location) unusable(reason, format string, args ...any) *condition.Cause {
	return condition.Causef(reason, "spec.backup.storage.%s: %s", l.field, fmt.Sprintf(format, args...))
}
