package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// UpdateStrategy says who replaces an outdated pod.
//
// +kubebuilder:validation:Enum=SmartUpdate;OnDelete
type UpdateStrategy string

// The update strategies.
const (
	// SmartUpdate has the operator replace the followers one at a time, and the leader after a handover.
	SmartUpdate UpdateStrategy = "SmartUpdate"
	// OnDelete replaces a pod only when you delete it.
	OnDelete UpdateStrategy = "OnDelete"
)

// UpgradeOptions configures automatic upgrades, the canary that tests each new MySQL image, and downgrades.
type UpgradeOptions struct {
	// Apply is the release to upgrade to automatically: disabled (the default) or never, recommended, latest,
	// X.Y-recommended, X.Y-latest or a version, in any case.
	// +kubebuilder:default=disabled
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.lowerAscii().matches('^(|disabled|never|([0-9]{1,4}[.][0-9]{1,4}-)?(recommended|latest)|[0-9]{1,4}[.][0-9]{1,4}[.][0-9]{1,4}(-[0-9]{1,4}([.][0-9]{1,4})*)?)$')",message="must be disabled, never, recommended, latest, X.Y-recommended, X.Y-latest, or a version such as 8.4.2"
	Apply string `json:"apply,omitempty"`

	// Schedule says when the operator checks for a new version: five-field cron, or a descriptor such as @daily or
	// @every 90s. "" means never. Default: 0 4 * * *.
	// +kubebuilder:default="0 4 * * *"
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="!self.contains('TZ=')",message="must not hold TZ= or CRON_TZ=: set timeZone instead"
	// +kubebuilder:validation:XValidation:rule=`self == '' || self.contains('TZ=') || self.matches(r'^\s*(@.*|\S+(\s+\S+){4}\s*)$')`,message="must have five fields (minute, hour, day of month, month, day of week) and none for seconds, or be like @daily or @every 90s"
	Schedule *string `json:"schedule,omitempty"`

	// TimeZone is the time zone of the version check's schedule, such as Europe/Oslo. Default: UTC.
	// +kubebuilder:default=UTC
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// VersionServiceEndpoint is the URL of the version service, which lists the available images. Default: the
	// operator's --version-service-endpoint.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self == '' || self.matches('^https?://[^/]') && isURL(self)",message="must be an http or https URL"
	VersionServiceEndpoint string `json:"versionServiceEndpoint,omitempty"`

	// Soak is how long the first follower on a new MySQL image (the canary) must stay healthy before the other members
	// are upgraded. Default: 5m.
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('720h')",message="must be at most 720h"
	Soak Duration `json:"soak,omitempty"`

	// AllowDowngrade lets an older image be rolled out, where MySQL supports the downgrade. Default: false, which
	// holds an older image back.
	AllowDowngrade bool `json:"allowDowngrade,omitempty"`

	// Sidecars lists the sidecars that are upgraded automatically. It maps each container's name to its component in
	// the version service, such as pmm.
	// +kubebuilder:validation:MaxProperties=16
	Sidecars map[string]SidecarComponent `json:"sidecars,omitempty"`
}

// SidecarComponent names a program that the version service lists.
//
// +kubebuilder:validation:Enum=pmm;proxysql;logCollector;haproxy;router;orchestrator;toolkit;backup;binlogServer
type SidecarComponent string

// UpgradeStatus reports on the scheduled version check, and lists the images that were rejected.
type UpgradeStatus struct {
	// LastCheckTime is when the operator last queried the version service.
	LastCheckTime metav1.Time `json:"lastCheckTime,omitzero"`
	// LastCheckFailed is true if the last version check could not query the version service, or if the image that it
	// chose was refused.
	LastCheckFailed bool `json:"lastCheckFailed,omitempty"`
	// NextCheckTime is when the next version check is due. It is in the past while that check is waiting, for example
	// for the cluster to be Ready.
	NextCheckTime metav1.Time `json:"nextCheckTime,omitzero"`
	// Schedule is the schedule and the time zone from which nextCheckTime was computed.
	Schedule string `json:"schedule,omitempty"`
	// Message gives the result of the last version check, or says what the next one is waiting for.
	Message string `json:"message,omitempty"`

	// Targets gives, for each component, the last image that the version check wrote to the spec.
	// +listType=map
	// +listMapKey=component
	Targets []UpgradeTarget `json:"targets,omitempty"`

	// Rejected lists the images that failed in an upgrade. They are not tried again until you set the annotation
	// mysql.risso.dev/check-version.
	// +listType=map
	// +listMapKey=image
	Rejected []RejectedImage `json:"rejected,omitempty"`
}

// UpgradeTarget is one change of image that the version check made in the spec.
type UpgradeTarget struct {
	// Component is mysql, haproxy, or the name of a sidecar.
	// +required
	Component string `json:"component"`
	// From is the image that the spec named before the change.
	From string `json:"from,omitempty"`
	// Image is the image that the version check chose.
	Image string `json:"image,omitempty"`
	// Active is true until the cluster is next Ready. While it is true, the upgrade continues even if the change to
	// the spec is reverted.
	Active bool `json:"active,omitempty"`
}

// RejectedImage is an image that failed in an upgrade.
type RejectedImage struct {
	// Image is the name of the rejected image, as a spec would give it.
	// +required
	Image string `json:"image"`
	// Reason says how the image failed.
	Reason string `json:"reason,omitempty"`
	// Time is when the image was rejected.
	Time metav1.Time `json:"time,omitzero"`
}
