package validate

import (
	"path"
	"slices"
	"strings"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/protocol"
)

// checkPodPolicy rejects additions that would replace a part of the pod that the agent needs.
func checkPodPolicy(policy v1alpha1.PodPolicy) error {
	for _, key := range []string{names.ComponentLabel, protocol.LeaderSelectorKey, names.RevisionLabel} {
		if _, isSet := policy.Labels[key]; isSet {
			return errors.Errorf("spec.podPolicy.labels may not set %s: the members are found by it", key)
		}
	}
	for _, sidecar := range policy.Sidecars {
		if sidecar.Name == names.MysqlContainer || sidecar.Name == names.InstallContainer {
			return errors.Errorf("spec.podPolicy.sidecars may not use the name %q: the pod has such a container", sidecar.Name)
		}
	}
	for _, own := range render.AgentEnv() {
		if slices.ContainsFunc(policy.Env, func(variable corev1.EnvVar) bool { return variable.Name == own.Name }) {
			return errors.Errorf("spec.podPolicy.env may not set %s: the agent needs it", own.Name)
		}
	}
	return checkVolumes(policy)
}

func checkVolumes(policy v1alpha1.PodPolicy) error {
	for _, volume := range policy.Volumes {
		if volume.Name == render.InputVolume || volume.Name == render.StorageVolume {
			return errors.Errorf("spec.podPolicy.volumes may not use the name %q: the Jobs have such a volume", volume.Name)
		}
	}
	for _, own := range render.AgentMounts() {
		if hasVolume(policy, own.Name) {
			return errors.Errorf("spec.podPolicy.volumes may not use the name %q: the pod has such a volume", own.Name)
		}
		for _, mount := range policy.VolumeMounts {
			at := path.Clean(mount.MountPath)
			if at == own.MountPath || own.Name == names.DataVolume && strings.HasPrefix(at, own.MountPath+"/") {
				return errors.Errorf("spec.podPolicy.volumeMounts may not use %s: the agent keeps its files there", at)
			}
		}
	}
	return nil
}

// checkExporter reserves the exporter's names, but only while it is enabled.
func checkExporter(spec v1alpha1.MysqlClusterSpec) error {
	switch {
	case !spec.MetricsOpts.Enabled:
		return nil
	case hasSidecar(spec.PodPolicy, names.ExporterContainer):
		return errors.Errorf("spec.podPolicy.sidecars may not use the name %q: spec.metricsOpts adds such a container", names.ExporterContainer)
	case hasVolume(spec.PodPolicy, render.ExporterVolume):
		return errors.Errorf("spec.podPolicy.volumes may not use the name %q: spec.metricsOpts adds such a volume", render.ExporterVolume)
	}
	return nil
}

func hasSidecar(policy v1alpha1.PodPolicy, name string) bool {
	return slices.ContainsFunc(policy.Sidecars, func(sidecar corev1.Container) bool { return sidecar.Name == name })
}

func hasVolume(policy v1alpha1.PodPolicy, name string) bool {
	return slices.ContainsFunc(policy.Volumes, func(volume corev1.Volume) bool { return volume.Name == name })
}
