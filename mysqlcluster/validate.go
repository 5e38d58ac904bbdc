package mysqlcluster

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

// checkSpec applies the rules that the CRD cannot hold, and renders my.cnf. Its error is a Stall.
func (c *Cluster) checkSpec() (Config, error) {
	config, err := c.renderConfig()
	errs := []error{err, c.checkImages(), c.checkPodPolicy(), c.checkExporter(), c.checkTrackedSidecars()}
	if err == nil {
		errs = append(errs, c.checkFixedSettings(config))
	}
	faults := slices.Clone(c.Spec.Unreadable)
	for _, err := range errs {
		if err != nil {
			faults = append(faults, err.Error())
		}
	}
	if len(faults) > 0 {
		return Config{}, Stallf(ReasonInvalidSpec, "%s. The pods and my.cnf stay as they are.", strings.Join(faults, "; "))
	}
	return config, nil
}

func (c *Cluster) checkTrackedSidecars() error {
	for _, name := range slices.Sorted(maps.Keys(c.Spec.UpgradeOptions.Sidecars)) {
		if c.builtIn(name) && name != mysqlComponent {
			return errors.Errorf("spec.upgradeOptions.sidecars may not track a sidecar named %q: status.components has such an entry", name)
		}
		if !slices.ContainsFunc(c.Spec.PodPolicy.Sidecars, func(sidecar corev1.Container) bool { return sidecar.Name == name }) {
			return errors.Errorf("spec.upgradeOptions.sidecars names %q, which is not in spec.podPolicy.sidecars", clip.Plain(name, maxWordBytes))
		}
	}
	return nil
}

// checkPodPolicy refuses additions that would replace a part of the pod that the agent needs.
func (c *Cluster) checkPodPolicy() error {
	policy := c.Spec.PodPolicy
	for _, key := range []string{componentLabel, protocol.LeaderSelectorKey, revisionLabel} {
		if _, isSet := policy.Labels[key]; isSet {
			return errors.Errorf("spec.podPolicy.labels may not set %s: the members are found by it", key)
		}
	}
	for _, sidecar := range policy.Sidecars {
		if sidecar.Name == mysqlContainer || sidecar.Name == installContainer {
			return errors.Errorf("spec.podPolicy.sidecars may not use the name %q: the pod has such a container", sidecar.Name)
		}
	}
	for _, own := range agentEnv() {
		for _, variable := range policy.Env {
			if variable.Name == own.Name {
				return errors.Errorf("spec.podPolicy.env may not set %s: the agent needs it", own.Name)
			}
		}
	}
	for _, volume := range policy.Volumes {
		if volume.Name == inputVolume || volume.Name == storageVolume {
			return errors.Errorf("spec.podPolicy.volumes may not use the name %q: the Jobs have such a volume", volume.Name)
		}
	}
	for _, own := range agentMounts() {
		for _, volume := range policy.Volumes {
			if volume.Name == own.Name {
				return errors.Errorf("spec.podPolicy.volumes may not use the name %q: the pod has such a volume", own.Name)
			}
		}
		for _, mount := range policy.VolumeMounts {
			at := path.Clean(mount.MountPath)
			if at == own.MountPath || own.Name == dataVolume && strings.HasPrefix(at, own.MountPath+"/") {
				return errors.Errorf("spec.podPolicy.volumeMounts may not use %s: the agent keeps its files there", at)
			}
		}
	}
	return nil
}
