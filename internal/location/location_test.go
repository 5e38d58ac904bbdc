package location_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/location"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestCheck(t *testing.T) {
	bucket := &v1alpha1.Storage{S3: &v1alpha1.S3Storage{Bucket: "backups", SecretName: "s3"}}
	volume := &v1alpha1.Storage{Volume: &v1alpha1.VolumeStorage{ClaimName: "backups"}}
	secret := func(sizes map[string]int) *corev1.Secret {
		data := map[string][]byte{}
		for key, size := range sizes {
			data[key] = make([]byte, size)
		}
		return &corev1.Secret{Data: data}
	}
	const id, key = protocol.AccessKeyIDKey, protocol.SecretAccessKeyKey
	for _, tc := range []struct {
		name    string
		storage *v1alpha1.Storage
		secret  *corev1.Secret
		pvc     *corev1.PersistentVolumeClaim
		// want is the start of the reason and the message.
		want string
	}{
		{"a bucket", bucket, secret(map[string]int{id: 1, key: 1}), nil, ""},
		{"workload identity", &v1alpha1.Storage{S3: &v1alpha1.S3Storage{Bucket: "backups"}}, nil, nil, ""},
		{"no Secret", bucket, nil, nil, "SecretMissing spec.backup.storage.s3: the Secret s3"},
		{"a key is missing", bucket, secret(map[string]int{id: 1}), nil, `InvalidSecret spec.backup.storage.s3: the Secret s3 has no key "` + key},
		{"a key is huge", bucket, secret(map[string]int{id: 1, key: 1, "ca.crt": 1 << 20}), nil, `InvalidSecret spec.backup.storage.s3: "ca.crt"`},
		{"a volume", volume, nil, &corev1.PersistentVolumeClaim{}, ""},
		{"no PVC", volume, nil, nil, "ClaimMissing spec.backup.storage.volume: the claim backups"},
		{"a lost volume", volume, nil, &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimLost}}, "ClaimMissing"},
	} {
		got := ""
		if cause := location.Of(tc.storage).Check(tc.secret, tc.pvc); cause != nil {
			got = cause.Reason + " " + cause.Message
		}
		if !strings.HasPrefix(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
