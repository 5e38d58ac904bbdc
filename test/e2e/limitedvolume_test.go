//go:build sandbox

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/test/internal/harness"
)

// limitedVolume is the only volume of its class: a tmpfs on the first node.
type limitedVolume struct {
	api        client.Client
	name, path string
	// kubelet is the id of a process in that node's namespaces.
	kubelet string
}

func newLimitedVolume(t *testing.T, namespace *harness.Namespace, size resource.Quantity) limitedVolume {
	const node = "node1"
	sandbox := os.Getenv("RISSO_SANDBOX")
	v := limitedVolume{api: namespace.API, name: namespace.Name, path: filepath.Join(sandbox, "volumes", namespace.Name)}
	commandLines, _ := filepath.Glob("/proc/[0-9]*/cmdline") // the pattern is well formed
	for _, path := range commandLines {
		if line, _ := os.ReadFile(path); bytes.HasPrefix(line, []byte("kubelet\x00--config\x00"+filepath.Join(sandbox, node)+"/")) {
			v.kubelet = filepath.Base(filepath.Dir(path))
		}
	}
	if v.kubelet == "" {
		t.Fatalf("%s has no kubelet", node)
	}
	harness.Must(t, os.Mkdir(v.path, 0o755))
	v.onNode(t, "mount", "-t", "tmpfs", "-o", fmt.Sprint("mode=0755,size=", size.Value()), "tmpfs", v.path)
	t.Cleanup(func() { v.onNode(t, "umount", "--lazy", v.path) })

	named := metav1.ObjectMeta{Name: v.name}
	for _, object := range []client.Object{
		&storagev1.StorageClass{ObjectMeta: named, Provisioner: "kubernetes.io/no-provisioner", AllowVolumeExpansion: new(true)},
		&corev1.PersistentVolume{ObjectMeta: named, Spec: corev1.PersistentVolumeSpec{
			StorageClassName:       v.name,
			Capacity:               corev1.ResourceList{corev1.ResourceStorage: size},
			AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: v.path}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
			}}}},
		}},
	} {
		harness.Must(t, v.api.Create(t.Context(), object))
		t.Cleanup(func() { harness.Must(t, v.api.Delete(context.Background(), object)) })
	}
	return v
}

func (v limitedVolume) onNode(t *testing.T, command ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), harness.ReactionTime)
	defer cancel()
	output, err := exec.CommandContext(ctx, "nsenter", append([]string{"--target", v.kubelet, "--mount", "--pid"}, command...)...).CombinedOutput()
	harness.Must(t, errors.Wrapf(err, "%s: %s", strings.Join(command, " "), output))
}

// directory is the volume as this process sees it.
func (v limitedVolume) directory() string { return filepath.Join("/proc", v.kubelet, "root", v.path) }

// fill takes all but this many bytes.
func (v limitedVolume) fill(t *testing.T, leave int64) {
	t.Helper()
	directory := v.directory()
	var stat syscall.Statfs_t
	harness.Must(t, syscall.Statfs(directory, &stat))
	if free := int64(stat.Bavail) * stat.Bsize; free > 1<<30 {
		t.Fatalf("%s has %d bytes free, so it is not the tmpfs", directory, free)
	} else if err := os.WriteFile(filepath.Join(directory, "ballast-"+strconv.FormatInt(leave, 10)), make([]byte, free-leave), 0o600); !errors.Is(err, syscall.ENOSPC) {
		harness.Must(t, err)
	}
}

// grow does what a CSI driver would.
func (v limitedVolume) grow(t *testing.T, pvc *corev1.PersistentVolumeClaim, size resource.Quantity) {
	t.Helper()
	capacity := func(part string) client.Patch {
		return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{%q: {"capacity": {"storage": %q}}}`, part, size.String()))
	}
	v.onNode(t, "mount", "-o", fmt.Sprint("remount,size=", size.Value()), v.path)
	harness.Must(t, v.api.Patch(t.Context(), &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: v.name}}, capacity("spec")))
	harness.Must(t, v.api.Status().Patch(t.Context(), pvc, capacity("status")))
}
