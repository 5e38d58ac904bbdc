package kube

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/protocol"
)

// publishDelay lets a change of leader finish first. A label that changed the follower Service's endpoints before
// the leader Service had moved would hold that move back for a second.
const publishDelay = 400 * time.Millisecond

// Publication is what a member says on its pod.
type Publication struct {
	Report protocol.Report
	// Readable puts the pod in the follower Service.
	Readable bool
}

// metadataPatch is a merge patch. Its version and its UID are preconditions.
type metadataPatch struct {
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	UID             string            `json:"uid,omitempty"`
	Labels          map[string]string `json:"labels,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

// Publish has a worker keep the publication on the member's pod, and does not wait. Only changes are written.
func (c *Cluster) Publish(publication Publication) { c.publisher.want(publication) }

func (c *Cluster) publish(ctx context.Context, publication Publication) error {
	own := c.podObject(c.pod)
	if own == nil {
		return nil
	}
	if c.podUID == "" {
		c.podUID = string(own.UID)
	}
	if string(own.UID) != c.podUID {
		return nil // this agent's pod was force-deleted, and a new pod has its name
	}
	report, err := protocol.Encode(publication.Report)
	if err != nil {
		return err
	}
	if err := c.patchPod(ctx, own, labels(publication.Report.Role, publication.Readable), map[string]string{protocol.ReportAnnotation: report}); err != nil {
		return err
	}
	return c.unlabel(ctx, publication.Report.Unreachable)
}

// unlabel clears the role of the pods that the leader cannot hear, and takes them out of the follower Service, because
// their own agents may be unable to. It does so once for each, so that it does not fight with an agent that still works.
func (c *Cluster) unlabel(ctx context.Context, unreachable []string) error {
	maps.DeleteFunc(c.unlabelled, func(name string, _ bool) bool { return !slices.Contains(unreachable, name) })
	for _, name := range unreachable {
		pod := c.podObject(name)
		if pod == nil || pod.Labels[protocol.RoleLabel] == "" || c.unlabelled[name] {
			continue
		}
		if err := c.patchPod(ctx, pod, labels(protocol.Unknown, false), nil); err != nil {
			return err
		}
		c.unlabelled[name] = true
	}
	return nil
}

func labels(role protocol.Role, readable bool) map[string]string {
	return map[string]string{protocol.RoleLabel: strings.ToLower(string(role)), protocol.ReadableLabel: strconv.FormatBool(readable)}
}

func (c *Cluster) patchPod(ctx context.Context, pod *corev1.Pod, labels, annotations map[string]string) error {
	if includes(pod.Labels, labels) && includes(pod.Annotations, annotations) {
		return nil
	}
	body, err := json.Marshal(map[string]metadataPatch{"metadata": {UID: string(pod.UID), Labels: labels, Annotations: annotations}})
	if err != nil {
		return errors.WithStack(err)
	}
	_, err = c.core.Pods(c.namespace).Patch(ctx, pod.Name, types.MergePatchType, body, metav1.PatchOptions{})
	return errors.WithStack(client.IgnoreNotFound(err))
}

func includes(all, some map[string]string) bool {
	for key, value := range some {
		if all[key] != value {
			return false
		}
	}
	return true
}
