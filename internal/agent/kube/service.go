package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"risso.dev/mysql-operator/internal/protocol"
)

// route is the term for which this pod wants the leader Service. The zero value leaves the Service alone.
type route struct {
	history string
	term    uint64
}

func (r route) String() string { return fmt.Sprintf("%s/%d", r.history, r.term) }

// supersededBy reports whether the Service was pointed by a later leader.
func (r route) supersededBy(service *corev1.Service) bool {
	history, termText, _ := strings.Cut(service.Annotations[protocol.TermAnnotation], "/")
	term, err := strconv.ParseUint(termText, 10, 64)
	return err == nil && history == r.history && term > r.term
}

// Route keeps the leader Service pointed at this pod, as the leader of this term.
func (c *Cluster) Route(history string, term uint64) { c.router.want(route{history, term}) }

// Unroute leaves the leader Service to the next leader.
func (c *Cluster) Unroute() { c.router.want(route{}) }

// Routed reports whether the leader Service was last seen pointing at this pod.
func (c *Cluster) Routed() bool {
	service := c.service.get()
	return service != nil && service.Spec.Selector[protocol.LeaderSelectorKey] == c.pod
}

// route moves the Service with one patch of its selector. Moving a label takes two endpoint changes, and kube-proxy
// holds the second back for a second.
func (c *Cluster) route(ctx context.Context, wanted route) error {
	service := c.service.get()
	if wanted == (route{}) || service == nil {
		return nil
	}
	err := c.point(ctx, service, wanted)
	if !apierrors.IsConflict(err) {
		return err
	}
	service, err = c.core.Services(c.namespace).Get(ctx, service.Name, metav1.GetOptions{})
	if err != nil {
		return errors.WithStack(err)
	}
	return c.point(ctx, service, wanted)
}

// point patches the Service, unless it is pointed already or a later leader has it.
//
// The Service never goes back to an earlier term. Each patch records its term, and holds only for the version of the
// Service that was checked. For example, the leader of term 4 sends a patch, which is delayed until the leader of term 5
// has sent its own. The late patch fails with a conflict. Its sender reads the Service again, sees term 5, and gives up.
func (c *Cluster) point(ctx context.Context, service *corev1.Service, wanted route) error {
	pointed := service.Spec.Selector[protocol.LeaderSelectorKey] == c.pod && service.Annotations[protocol.TermAnnotation] == wanted.String()
	if pointed || wanted.supersededBy(service) {
		return nil
	}
	var patch struct {
		Metadata metadataPatch `json:"metadata"`
		Spec     struct {
			Selector map[string]string `json:"selector"`
		} `json:"spec"`
	}
	patch.Metadata = metadataPatch{ResourceVersion: service.ResourceVersion, Annotations: map[string]string{protocol.TermAnnotation: wanted.String()}}
	patch.Spec.Selector = map[string]string{protocol.LeaderSelectorKey: c.pod}
	body, err := json.Marshal(patch)
	if err != nil {
		return errors.WithStack(err)
	}
	_, err = c.core.Services(c.namespace).Patch(ctx, service.Name, types.MergePatchType, body, metav1.PatchOptions{})
	return errors.WithStack(err)
}
