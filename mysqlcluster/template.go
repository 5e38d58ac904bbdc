package mysqlcluster

import (
	"cmp"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// TemplateAnnotation holds the Template on the StatefulSet, and the pod template on the proxies' Deployment.
	TemplateAnnotation = keyPrefix + "applied-template"
	// PredecessorKey holds a copy of the StatefulSet in the ConfigMap, while that is deleted and made again.
	PredecessorKey = "statefulset.json"
)

// Template is the members' pod template as the operator asked for it, without defaults or others' additions, and all
// that a rollout must remember. It is stored with the StatefulSet, so that the two change together.
type Template struct {
	Pod corev1.PodTemplateSpec `json:"pod"`

	// MysqlImage is the one in effect, and Registry what is put in front of it.
	MysqlImage string `json:"mysqlImage"`
	Registry   string `json:"registry,omitempty"`
	// Config is the hash of the my.cnf that was admitted with that image.
	Config string `json:"config"`
	// These stand in for the images that the spec leaves unset.
	DefaultImage  string `json:"defaultImage"`
	AgentImage    string `json:"agentImage"`
	ExporterImage string `json:"exporterImage,omitempty"`
	// Restart is the ID of the last restart request.
	Restart string `json:"restart,omitempty"`
	// AgentFeatures is what the pods' agent knows. It is kept for the times when no pod is there to say.
	AgentFeatures []protocol.Feature `json:"agentFeatures,omitempty"`
	// AgentRenewal changes the pods when a field needs a newer agent, even if that has the old one's image name.
	AgentRenewal string `json:"agentRenewal,omitempty"`

	// Proven is the image to go back to. It is set while MysqlImage is on trial.
	Proven string `json:"proven,omitempty"`
	// TakenBack lists the members whose data was opened in a trial that was given up, until they serve again.
	TakenBack []string `json:"takenBack,omitempty"`
	// Sidecars holds, for HAProxy and each tracked sidecar, the last image that all of its pods ran.
	Sidecars map[string]string `json:"sidecars,omitempty"`
}

// AppliedTemplate returns the template that a StatefulSet was given, or zero.
func AppliedTemplate(set *appsv1.StatefulSet) Template {
	var template Template
	if set == nil || json.Unmarshal([]byte(set.Annotations[TemplateAnnotation]), &template) != nil {
		return Template{}
	}
	return template
}

// Predecessor returns the StatefulSet that is being replaced, or nil.
func (c *Cluster) Predecessor() *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{}
	if json.Unmarshal([]byte(c.stored(PredecessorKey)), set) != nil {
		return nil
	}
	return set
}

// LastTemplate returns the template that NextTemplate follows.
func (c *Cluster) LastTemplate() Template { return c.last }

// AwaitsImage reports whether the StatefulSet cannot be made yet, because the version job has to choose its image.
func (c *Cluster) AwaitsImage() bool {
	return c.specErr == nil && !c.Restoring() && c.release.mysql.image == ""
}

// NextTemplate returns the template that the StatefulSet is to have, or a Stall if the spec is invalid.
// A new operator's defaults restart nothing: the MySQL image stays for good, and the agent's and the exporter's stay
// until the pods are replaced anyway, or a field is set that needs a newer agent.
func (c *Cluster) NextTemplate() (Template, error) {
	next := c.last
	if c.specErr != nil {
		return next, c.specErr
	}
	if c.release.open() {
		next.MysqlImage, next.Registry, next.Config = c.release.mysql.image, c.registry(), c.config.hash()
		next.DefaultImage, next.Restart, next.AgentRenewal = c.defaultImage(), c.restartID(), c.agentRenewal()
		if next.Pod = c.podTemplate(next); !equality.Semantic.DeepEqual(c.last.Pod, next.Pod) {
			next.AgentImage, next.ExporterImage = c.defaults.AgentImage, c.defaults.ExporterImage
			next.Pod = c.podTemplate(next)
		}
	}
	next.Proven, next.TakenBack = c.nextTrial(next.MysqlImage)
	next.Sidecars, next.AgentFeatures = c.provenSidecars(), c.nextAgentFeatures(next)
	return next, nil
}

func (c *Cluster) defaultImage() string { return cmp.Or(c.last.DefaultImage, c.defaults.MysqlImage) }

// templateApplied reports whether the StatefulSet has the pods and the my.cnf that the spec asks for.
func (c *Cluster) templateApplied() bool {
	next, err := c.NextTemplate()
	return err == nil && c.release.open() && next.Config == c.last.Config && equality.Semantic.DeepEqual(c.last.Pod, next.Pod)
}
