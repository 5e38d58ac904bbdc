package mysqlcluster

import (
	"cmp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/pkg/errors"
)

func (c *Cluster) registry() string {
	return strings.TrimSuffix(cmp.Or(c.Spec.ImageRegistry, c.defaults.ImageRegistry), "/")
}

// resolve puts the registry in front of an image that names none.
func (c *Cluster) resolve(image string) string {
	registry := c.registry()
	first, _, hasPath := strings.Cut(image, "/")
	namesRegistry := hasPath && (first == "localhost" || strings.ContainsAny(first, ".:"))
	if registry == "" || image == "" || namesRegistry {
		return image
	}
	return registry + "/" + image
}

// IsImageName also refuses a URL, which the parser takes for a host with an empty port.
func IsImageName(image string) bool {
	_, err := name.ParseReference(image)
	return err == nil && !strings.Contains(image, "://")
}

// checkImages refuses a name that no node could pull, before a pod is replaced for it.
func (c *Cluster) checkImages() error {
	if !IsImageName(c.resolve("mysql")) {
		return errors.Errorf("spec.imageRegistry must be a host with an optional path, such as mirror.example.com/hub, not %q", c.Spec.ImageRegistry)
	}
	images := [][2]string{
		{"spec.mysqlOpts.image", c.Spec.MysqlOpts.Image}, {"spec.podPolicy.agentImage", c.Spec.PodPolicy.AgentImage},
		{"spec.metricsOpts.image", c.Spec.MetricsOpts.Image}, {"spec.haproxy.image", c.Spec.HAProxy.Image},
	}
	for _, fieldAndImage := range images {
		field, image := fieldAndImage[0], fieldAndImage[1]
		if image != "" && !IsImageName(image) {
			return errors.Errorf("%s: %q is not the name of an image", field, image)
		}
	}
	return nil
}
