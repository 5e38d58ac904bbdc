package plugin

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
)

const (
	logLines    = 20_000
	maxLogBytes = 8 << 20
)

// bundle is the result of the verb.
type bundle struct {
	File string `json:"file"`
	// Missing says what could not be collected.
	Missing []string `json:"missing,omitempty"`

	files   map[string]string
	secrets secrets
}

func (b *bundle) writeText(w io.Writer) {
	for _, missing := range b.Missing {
		fmt.Fprintln(w, "not collected:", printable(missing))
	}
	fmt.Fprintf(w, "Wrote %s. It holds no Secret and no statement, but names and addresses: look through it before you share it.\n", b.File)
}

func (p *plugin) reportCommand() *cobra.Command {
	command := &cobra.Command{Use: "report [CLUSTER]", Short: "Write a support bundle, with no secret in it", Args: cobra.MaximumNArgs(1)}
	file := command.Flags().StringP("file", "f", "", "the .tar.gz to write, which must not exist; by default named after the cluster and the time")
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		ctx, folder := command.Context(), t.cluster.Name+time.Now().UTC().Format("-report-20060102-150405")
		b := &bundle{File: *file, files: map[string]string{}}
		if b.File == "" {
			b.File = folder + ".tar.gz"
		}
		p.tell("collecting the objects")
		seen := t.sight(ctx)
		var text strings.Builder
		t.status(seen).writeText(&text)
		b.learnSecrets(ctx, t, seen)
		b.addText("status.txt", text.String())
		b.addObjects(ctx, t, seen)
		for _, pod := range append(seen.pods, b.operatorPods(ctx, t)...) {
			p.tell("collecting the logs of %s", pod.Name)
			b.addLogs(ctx, t, pod)
		}
		if err := ctx.Err(); err != nil {
			return errors.WithStack(err)
		}
		if err := b.write(folder); err != nil {
			return errors.Wrap(err, "writing the bundle")
		}
		return p.print(b)
	})
}

func (b *bundle) addText(name, text string) { b.files[name] = b.secrets.strike(text) }

func (b *bundle) ok(what string, err error) bool {
	if err != nil {
		b.Missing = append(b.Missing, what+": "+err.Error())
	}
	return err == nil
}

// learnSecrets reads the passwords and keys only to strike them out, wherever something else may have quoted one.
func (b *bundle) learnSecrets(ctx context.Context, t *target, seen sighting) {
	names := []string{t.names.SystemSecret(), t.names.AppSecret()}
	if storage := t.cluster.Spec.Backup.Storage; storage != nil && storage.S3 != nil && storage.S3.SecretName != "" {
		names = append(names, string(storage.S3.SecretName))
	}
	for _, user := range seen.users {
		names = append(names, user.BindingSecretName())
	}
	for _, name := range names {
		data, _ := t.secret(ctx, name) // nothing is known to quote one, so a person who may not read it loses little
		b.secrets.learn(data)
	}
}

func (b *bundle) addObjects(ctx context.Context, t *target, seen sighting) {
	involved := []string{t.cluster.Name}
	add := func(apiVersion, kind string, belongs func(unstructured.Unstructured) bool, options ...client.ListOption) {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(apiVersion)
		list.SetKind(kind + "List")
		if !b.ok(kind, t.list(ctx, list, options...)) {
			return
		}
		for _, object := range list.Items {
			if belongs != nil && !belongs(object) {
				continue
			}
			involved = append(involved, object.GetName())
			if text, err := yaml.Marshal(b.secrets.redactObject(object.Object)); b.ok(kind, err) {
				b.files["objects/"+strings.ToLower(kind)+".yaml"] += "---\n" + string(text)
			}
		}
	}
	field := func(object unstructured.Unstructured, path ...string) string {
		text, _, _ := unstructured.NestedString(object.Object, path...)
		return text
	}
	own := v1alpha1.GroupVersion.String()
	add(own, "MysqlCluster", func(object unstructured.Unstructured) bool { return object.GetName() == t.cluster.Name })
	for _, kind := range []string{"MysqlBackup", "MysqlUser", "MysqlDatabase"} {
		add(own, kind, func(object unstructured.Unstructured) bool {
			return field(object, "spec", "clusterName") == t.cluster.Name
		})
	}
	for _, kind := range [][2]string{
		{"v1", "Pod"}, {"v1", "Service"}, {"v1", "ConfigMap"}, {"v1", "PersistentVolumeClaim"}, {"apps/v1", "StatefulSet"}, {"apps/v1", "Deployment"},
		{"batch/v1", "Job"}, {"coordination.k8s.io/v1", "Lease"}, {"policy/v1", "PodDisruptionBudget"},
	} {
		add(kind[0], kind[1], nil, t.labelled())
	}
	add("v1", "Event", func(event unstructured.Unstructured) bool {
		return slices.Contains(involved, field(event, "involvedObject", "name"))
	})
	for _, unread := range seen.unread {
		b.ok("status", errors.New(unread))
	}
}

func (b *bundle) operatorPods(ctx context.Context, t *target) []corev1.Pod {
	var pods corev1.PodList
	b.ok("the operator's log", t.api.List(ctx, &pods, client.MatchingLabels{"app.kubernetes.io/name": "mysql-operator"}, client.Limit(5)))
	return pods.Items
}

// addLogs leaves out the user's sidecars, since nothing is known of what they print.
func (b *bundle) addLogs(ctx context.Context, t *target, pod corev1.Pod) {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		keep := logFilter(t.cluster, container.Name)
		for suffix, ran := range map[string]bool{".log": container.State.Waiting == nil, ".previous.log": container.LastTerminationState.Terminated != nil} {
			if keep == nil || !ran {
				continue
			}
			name := path.Join("logs", pod.Name, container.Name+suffix)
			options := &corev1.PodLogOptions{Container: container.Name, Previous: suffix != ".log", TailLines: new(int64(logLines)), LimitBytes: new(int64(maxLogBytes))}
			if text, err := t.core.Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx); b.ok(name, err) {
				b.addText(name, keep(string(text)))
			}
		}
	}
}

func (b *bundle) write(folder string) error {
	b.addText("missing.txt", strings.Join(append(b.Missing, ""), "\n"))
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		text := b.files[name]
		if err := archive.WriteHeader(&tar.Header{Name: path.Join(folder, name), Mode: 0o600, Size: int64(len(text)), ModTime: time.Now()}); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, text); err != nil {
			return err
		}
	}
	for _, layer := range []io.Closer{archive, compressor} {
		if err := layer.Close(); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(b.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := packed.WriteTo(file); err != nil {
		return err
	}
	return file.Close()
}
