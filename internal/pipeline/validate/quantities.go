package validate

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	membersResources = "spec.mysqlOpts.resources"
	backupResources  = "spec.backup.resources"
)

// sizing is one container's resources in the spec.
type sizing struct {
	field string
	corev1.ResourceRequirements
	age age
}

// sizings lists the resources of each container that the spec has a use for.
func (s subject) sizings() []sizing {
	spec := s.cluster.Spec
	all := []sizing{s.membersSizing(), {field: "spec.podPolicy.jobResources", ResourceRequirements: spec.PodPolicy.JobResources}}
	if spec.MetricsOpts.Enabled {
		all = append(all, sizing{field: "spec.metricsOpts.resources", ResourceRequirements: spec.MetricsOpts.Resources})
	}
	if spec.HAProxy.Enabled {
		all = append(all, sizing{field: "spec.haproxy.resources", ResourceRequirements: spec.HAProxy.Resources},
			sizing{field: "spec.haproxy.sidecarResources", ResourceRequirements: spec.HAProxy.SidecarResources})
	}
	if spec.Gateway.Enabled {
		all = append(all, sizing{field: "spec.gateway.resources", ResourceRequirements: spec.Gateway.Resources})
	}
	if spec.Backup.Storage != nil {
		all = append(all, sizing{field: backupResources, ResourceRequirements: spec.Backup.Resources})
	}
	for _, sidecar := range spec.PodPolicy.Sidecars {
		all = append(all, sizing{field: fmt.Sprintf("spec.podPolicy.sidecars[%s].resources", sidecar.Name), ResourceRequirements: sidecar.Resources})
	}
	return all
}

func (s subject) membersSizing() sizing {
	wanted := s.cluster.Spec.MysqlOpts.Resources
	running, exists := s.membersRunningResources()
	return sizing{field: membersResources, ResourceRequirements: wanted, age: ageIf(exists && equality.Semantic.DeepEqual(running, wanted))}
}

func (s subject) membersRunningResources() (resources corev1.ResourceRequirements, exists bool) {
	if containers := s.top.Applied.Pod.Spec.Containers; len(containers) > 0 {
		return containers[0].Resources, true
	}
	return resources, false
}

// slipsInQuantities objects to amounts that Kubernetes accepts and nobody means, such as 512m of memory.
func slipsInQuantities(s subject) (objections []objection) {
	check := func(field string, name corev1.ResourceName, amount resource.Quantity, age age) {
		if why := slipIn(name, amount); why != "" {
			objections = append(objections, objection{field: field, value: amount.String(), why: why, age: age})
		}
	}
	for _, size := range s.sizings() {
		for _, name := range slices.Sorted(maps.Keys(size.Limits)) {
			check(size.field+".limits."+string(name), name, size.Limits[name], size.age)
		}
		for _, name := range slices.Sorted(maps.Keys(size.Requests)) {
			field, request := size.field+".requests."+string(name), size.Requests[name]
			check(field, name, request, size.age)
			if limit, isLimited := size.Limits[name]; isLimited && request.Cmp(limit) > 0 && slipIn(name, limit)+slipIn(name, request) == "" {
				objections = append(objections, objection{field: field, value: request.String() + " " + limit.String(), age: size.age,
					why: fmt.Sprintf("%s is above the limit of %s, and Kubernetes admits no such pod. Lower it, or raise the limit", &request, &limit)})
			}
		}
	}
	for _, volume := range s.cluster.Spec.PodPolicy.Volumes {
		field := fmt.Sprintf("spec.podPolicy.volumes[%s]", volume.Name)
		if volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
			check(field+".emptyDir.sizeLimit", corev1.ResourceStorage, *volume.EmptyDir.SizeLimit, ageUnknown)
		}
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
			check(field+".ephemeral", corev1.ResourceStorage, *volume.Ephemeral.VolumeClaimTemplate.Spec.Resources.Requests.Storage(), ageUnknown)
		}
	}
	return objections
}

// slipIn says what is wrong with an amount, if anything is.
func slipIn(name corev1.ResourceName, amount resource.Quantity) string {
	// No container runs in fewer bytes, and hardly a node has as many processors.
	const fewestBytes, mostCPUs = 1 << 16, 499
	isBytes := slices.Contains([]corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceStorage, corev1.ResourceEphemeralStorage}, name)
	switch number := amount.AsApproximateFloat64(); {
	case number < 0:
		return fmt.Sprintf("%s is negative. Give an amount above zero, or remove it", &amount)
	case isBytes && number > 0 && number < fewestBytes:
		return fmt.Sprintf("%s means %g bytes. Write the unit as Mi or Gi, as in 512Mi: a lower-case m is a thousandth", &amount, number)
	case name == corev1.ResourceCPU && number > mostCPUs:
		return fmt.Sprintf("%s means %.0f processors. Write thousandths of one with a lower-case m, as in 500m", &amount, number)
	}
	return ""
}
