package upgrade

import "risso.dev/mysql-operator/api/v1alpha1"

// Recorded looks up what a stored status says of upgrades: which images were rejected, and the target of each
// component. A target is the last change that the version check made to a component's image. It is active until that
// has been rolled out or rolled back.
type Recorded struct {
	status v1alpha1.MysqlClusterStatus
}

func (r Recorded) rejection(image string) (v1alpha1.RejectedImage, bool) {
	for _, rejected := range r.status.Upgrade.Rejected {
		if rejected.Image == image {
			return rejected, true
		}
	}
	return v1alpha1.RejectedImage{}, false
}

// IsRejected reports whether an image has failed in this cluster.
func (r Recorded) IsRejected(image string) bool {
	_, ok := r.rejection(image)
	return ok
}

// Target returns a component's target, or the zero target.
func (r Recorded) Target(component string) v1alpha1.UpgradeTarget {
	for _, target := range r.status.Upgrade.Targets {
		if target.Component == component {
			return target
		}
	}
	return v1alpha1.UpgradeTarget{}
}

// activeTarget returns a component's target, and whether the component is still moving to it.
func (r Recorded) activeTarget(component string) (v1alpha1.UpgradeTarget, bool) {
	target := r.Target(component)
	return target, target.Active && !r.IsRejected(target.Image)
}

// isMovingTo reports whether the version check is moving a component to this image.
func (r Recorded) isMovingTo(component, image string) bool {
	target, ok := r.activeTarget(component)
	return ok && target.Image == image
}

// superseded reports whether the version check itself moved a component from the older image to the newer.
func (r Recorded) superseded(component, older, newer string) bool {
	target := r.Target(component)
	return target.From == older && target.Image == newer
}

func (r Recorded) component(name string) v1alpha1.ComponentStatus {
	for _, component := range r.status.Components {
		if component.Name == name {
			return component
		}
	}
	return v1alpha1.ComponentStatus{}
}
