package render

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// defaultID is the user and group of the official image. Any other works as well.
const defaultID int64 = 999

// podSecurityContext fills in what the user's context lacks for Pod Security "restricted". If the user gives a
// context without IDs, none is added, because OpenShift assigns IDs itself and rejects any other.
func podSecurityContext(user *corev1.PodSecurityContext) *corev1.PodSecurityContext {
	context := user.DeepCopy()
	if context == nil {
		context = &corev1.PodSecurityContext{RunAsUser: new(defaultID), RunAsGroup: new(defaultID)}
	}
	if context.RunAsUser == nil || *context.RunAsUser != 0 {
		context.RunAsNonRoot = cmp.Or(context.RunAsNonRoot, new(true))
	}
	context.FSGroup = cmp.Or(context.FSGroup, context.RunAsGroup, context.RunAsUser)
	// The default policy would walk the whole volume at each start.
	context.FSGroupChangePolicy = cmp.Or(context.FSGroupChangePolicy, new(corev1.FSGroupChangeOnRootMismatch))
	context.SeccompProfile = cmp.Or(context.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	return context
}

// containerSecurityContext restricts whatever the user's context leaves unset.
func containerSecurityContext(user *corev1.SecurityContext) *corev1.SecurityContext {
	context := cmp.Or(user.DeepCopy(), &corev1.SecurityContext{})
	context.ReadOnlyRootFilesystem = cmp.Or(context.ReadOnlyRootFilesystem, new(true))
	context.Capabilities = cmp.Or(context.Capabilities, unprivileged().Capabilities)
	// Kubernetes refuses to combine these with a ban on escalation.
	if !ptr.Deref(context.Privileged, false) && !slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN") {
		context.AllowPrivilegeEscalation = cmp.Or(context.AllowPrivilegeEscalation, new(false))
	}
	return context
}

func unprivileged() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}
