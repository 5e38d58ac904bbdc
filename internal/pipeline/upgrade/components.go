package upgrade

import (
	"strconv"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/topology"
)

// Component is a part of the cluster whose image the version check tracks.
type Component struct {
	// Name is the name of its container, and of its entry in status.components.
	Name string
	Kind Kind
	// OfferedAs is the version service's name for it.
	OfferedAs string
	// Path is where its image is in the MysqlCluster, as a JSON pointer, and InSpec is what stands there.
	Path, InSpec string
	// InEffect is the image that a new pod runs now, with its registry. Chosen is the one that it is to run.
	InEffect string
	Chosen   Choice
}

// Kind says where a component runs.
type Kind int

// The kinds of component.
const (
	Mysql Kind = iota
	Sidecar
	Deployment
)

// ImagePatch sets one image of the spec. An empty Image removes the field.
type ImagePatch struct {
	// Path is a JSON pointer.
	Path  string
	Image string
}

func (c chooser) components(mysql Choice) []Component {
	spec, containers := c.cluster.Spec, c.top.Applied.Pod.Spec.Containers
	all := []Component{{
		Name: topology.MysqlComponent, Kind: Mysql, OfferedAs: "mysql", Path: "/spec/mysqlOpts/image", InSpec: spec.MysqlOpts.Image,
		InEffect: applied.ImageOf(containers, names.MysqlContainer), Chosen: mysql,
	}}
	for i, sidecar := range spec.PodPolicy.Sidecars {
		if c.tracksSidecar(sidecar.Name) {
			all = append(all, Component{
				Name: sidecar.Name, Kind: Sidecar, OfferedAs: string(spec.UpgradeOptions.Sidecars[sidecar.Name]),
				Path: "/spec/podPolicy/sidecars/" + strconv.Itoa(i) + "/image", InSpec: sidecar.Image,
				InEffect: applied.ImageOf(containers, sidecar.Name), Chosen: c.companion(sidecar.Name, c.asked(sidecar.Name, sidecar.Image)),
			})
		}
	}
	for _, d := range c.top.EnabledDeployments() {
		if !d.Tracked() {
			continue
		}
		all = append(all, Component{
			Name: d.Component, Kind: Deployment, OfferedAs: d.OfferedAs, Path: "/spec/" + d.Component + "/image", InSpec: d.SpecImage,
			InEffect: applied.ImageOf(d.Applied.Spec.Containers, d.Component), Chosen: c.deployment(d),
		})
	}
	return all
}

func (c chooser) tracksSidecar(name string) bool {
	return c.cluster.Spec.UpgradeOptions.Sidecars[name] != "" && !c.top.IsBuiltIn(name)
}

// SidecarImages returns the chosen image of each tracked sidecar, by container name.
func (p *Plan) SidecarImages() map[string]string {
	images := map[string]string{}
	for _, component := range p.Components {
		if component.Kind == Sidecar {
			images[component.Name] = component.Chosen.Image
		}
	}
	return images
}

// DeploymentImage returns the chosen image of a managed Deployment, whether or not it is enabled.
func (p *Plan) DeploymentImage(d topology.Deployment) string { return p.chooser.deployment(d).Image }
