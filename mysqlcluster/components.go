package mysqlcluster

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/version"
)

const (
	mysqlComponent = mysqlContainer
	agentComponent = "agent"
)

// component is a part of the cluster whose image the version job tracks.
type component struct {
	name string
	// offeredAs is the version service's name for it.
	offeredAs string
	// path is that of its image in the object, as a JSON pointer.
	path   string
	inSpec string
	chosen choice
	// choose picks among the version service's offers.
	choose func([]version.Offer) version.Choice
}

// components is the one table of what the version job patches.
func (c *Cluster) components() []component {
	h := c.history()
	current := version.Current{Image: h.stable.image, Version: h.newest}
	if !h.hasData() {
		current = version.Current{Image: c.defaultImage(), Fresh: true}
	}
	all := []component{{
		name: mysqlComponent, offeredAs: "mysql", path: "/spec/mysqlOpts/image", inSpec: c.Spec.MysqlOpts.Image, chosen: c.release.mysql,
		choose: func(offers []version.Offer) version.Choice {
			return c.withoutLockout(version.ChooseMysql(offers, c.apply(), current, c.isRejected), h)
		},
	}}
	companion := func(part component) {
		part.choose = func(offers []version.Offer) version.Choice {
			return version.ChooseCompanion(offers, c.apply(), part.chosen.image, c.isRejected)
		}
		all = append(all, part)
	}
	for i, sidecar := range c.Spec.PodPolicy.Sidecars {
		if c.tracks(sidecar.Name) {
			companion(component{
				name: sidecar.Name, offeredAs: string(c.Spec.UpgradeOptions.Sidecars[sidecar.Name]),
				path: "/spec/podPolicy/sidecars/" + strconv.Itoa(i) + "/image", inSpec: sidecar.Image, chosen: c.chooseSidecar(sidecar),
			})
		}
	}
	if c.Spec.HAProxy.Enabled {
		companion(component{name: proxyComponent, offeredAs: "haproxy", path: "/spec/haproxy/image", inSpec: c.Spec.HAProxy.Image, chosen: c.chooseProxy()})
	}
	return all
}

// builtIn reports whether status.components has an entry of this name that is not a sidecar's.
func (c *Cluster) builtIn(name string) bool {
	return name == agentComponent || name == mysqlComponent || c.isProxy(name) || name == exporterContainer && c.Spec.MetricsOpts.Enabled
}

func (c *Cluster) isProxy(component string) bool {
	return component == proxyComponent && c.Spec.HAProxy.Enabled
}

// imageInEffect returns what a new pod of the component runs.
func (c *Cluster) imageInEffect(component string) string {
	if c.isProxy(component) {
		return imageOf(AppliedProxyTemplate(c.Observed.Proxy.Deployment).Spec.Containers, proxyContainer)
	}
	return imageOf(c.last.Pod.Spec.Containers, component)
}

func (c *Cluster) tracks(sidecar string) bool {
	return c.Spec.UpgradeOptions.Sidecars[sidecar] != "" && !c.builtIn(sidecar)
}

func (c *Cluster) componentStatuses() []v1alpha1.ComponentStatus {
	var statuses []v1alpha1.ComponentStatus
	for _, part := range c.components() {
		status := v1alpha1.ComponentStatus{
			Name: part.name, Image: c.imageInEffect(part.name),
			Message: clip.Plain(part.chosen.why, maxMessageBytes), Held: part.chosen.held,
		}
		if part.name == mysqlComponent {
			status.Version = c.version()
		}
		statuses = append(statuses, status)
	}
	if c.Spec.MetricsOpts.Enabled {
		statuses = append(statuses, v1alpha1.ComponentStatus{Name: exporterContainer, Image: c.imageInEffect(exporterContainer)})
	}
	agent := v1alpha1.ComponentStatus{Name: agentComponent, Image: imageOf(c.last.Pod.Spec.InitContainers, installContainer)}
	if c.Spec.PodPolicy.AgentImage == "" && agent.Image != c.resolve(c.defaults.AgentImage) {
		agent.Message = "the operator's own image comes with the next restart, or change of the pod template"
	}
	return append(statuses, agent)
}

func (c *Cluster) storedComponent(name string) v1alpha1.ComponentStatus {
	for _, status := range c.Status.Components {
		if status.Name == name {
			return status
		}
	}
	return v1alpha1.ComponentStatus{}
}

// provenSidecars notes the images of HAProxy and the tracked sidecars, once all of their pods are ready with them.
func (c *Cluster) provenSidecars() map[string]string {
	_, behind := c.members.find(func(m member) bool { return !m.ready() || c.oldTemplate(m) })
	membersSettled := len(c.members) > 0 && c.setObserved() && !behind
	proven := map[string]string{}
	for _, part := range c.components()[1:] {
		settled := membersSettled
		if c.isProxy(part.name) {
			settled = c.ProxyReplicas() > 0 && c.proxyAwaited() == ""
		}
		if settled && c.imageInEffect(part.name) == c.resolve(part.chosen.image) {
			proven[part.name] = part.chosen.image
		} else if last := c.last.Sidecars[part.name]; last != "" {
			proven[part.name] = last
		}
	}
	return proven
}

func imageOf(containers []corev1.Container, name string) string {
	for _, container := range containers {
		if container.Name == name {
			return container.Image
		}
	}
	return ""
}
