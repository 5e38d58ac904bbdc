package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// UpdateStrategy says who replaces a pod that is out of date.
//
// +kubebuilder:validation:Enum=SmartUpdate;OnDelete
type UpdateStrategy string

// The update strategies.
const (
	// SmartUpdate has the operator replace the followers one at a time, and the leader after a switchover.
	SmartUpdate UpdateStrategy = "SmartUpdate"
	// OnDelete leaves it to a person.
	OnDelete UpdateStrategy = "OnDelete"
)

// UpgradeOptions says how images change.
type UpgradeOptions struct {
	// Apply is the release that the version job moves to: disabled or never, recommended, latest, X.Y-recommended,
	// X.Y-latest, or a version. Letter case does not matter.
	// +kubebuilder:default=disabled
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.lowerAscii().matches('^(|disabled|never|([0-9]{1,4}[.][0-9]{1,4}-)?(recommended|latest)|[0-9]{1,4}[.][0-9]{1,4}[.][0-9]{1,4}(-[0-9]{1,4}([.][0-9]{1,4})*)?)$')",message="must be disabled, never, recommended, latest, X.Y-recommended, X.Y-latest, or a version such as 8.4.2"
	Apply string `json:"apply,omitempty"`

	// Schedule is when the version job runs: five-field cron, or @daily, @every 90s and their kin. Empty stops it.
	// +kubebuilder:default="0 4 * * *"
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="!self.contains('TZ=')",message="must not hold TZ= or CRON_TZ=: set timeZone instead"
	// +kubebuilder:validation:XValidation:rule=`self == '' || self.contains('TZ=') || self.matches(r'^\s*(@.*|\S+(\s+\S+){4}\s*)$')`,message="must have five fields (minute, hour, day of month, month, day of week) and none for seconds, or be like @daily or @every 90s"
	Schedule *string `json:"schedule,omitempty"`

	// TimeZone is that of the schedule, such as Europe/Oslo.
	// +kubebuilder:default=UTC
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// VersionServiceEndpoint is the service that lists the releases. Unset: the operator's.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self == '' || self.matches('^https?://[^/]') && isURL(self)",message="must be an http or https URL"
	VersionServiceEndpoint string `json:"versionServiceEndpoint,omitempty"`

	// Soak is how long the first member must run a new MySQL image well before the others follow.
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('720h')",message="must be at most 720h"
	Soak Duration `json:"soak,omitempty"`

	// AllowDowngrade lets an older image be rolled out, where MySQL accepts it.
	AllowDowngrade bool `json:"allowDowngrade,omitempty"`

	// Sidecars maps a sidecar's name to the component of the version service that it runs.
	// +kubebuilder:validation:MaxProperties=16
	Sidecars map[string]SidecarComponent `json:"sidecars,omitempty"`
}

// SidecarComponent names a program that the version service lists.
//
// +kubebuilder:validation:Enum=pmm;proxysql;logCollector;haproxy;router;orchestrator;toolkit;backup;binlogServer
type SidecarComponent string

// UpgradeStatus is the version job's account.
type UpgradeStatus struct {
	// LastCheckTime is when the version service was last asked.
	LastCheckTime metav1.Time `json:"lastCheckTime,omitzero"`
	// LastCheckFailed is true if the service could not be asked then, or its choice was refused.
	LastCheckFailed bool `json:"lastCheckFailed,omitempty"`
	// NextCheckTime is when it is asked next. It is in the past while the check waits.
	NextCheckTime metav1.Time `json:"nextCheckTime,omitzero"`
	// Schedule is the schedule and the time zone that gave NextCheckTime.
	Schedule string `json:"schedule,omitempty"`
	// Message says what came of the last check, or what the next one waits for.
	Message string `json:"message,omitempty"`

	// Targets holds the last image that the job chose for each component.
	// +listType=map
	// +listMapKey=component
	Targets []UpgradeTarget `json:"targets,omitempty"`

	// Rejected lists the images that failed. They are not tried again until a check-version request.
	// +listType=map
	// +listMapKey=image
	Rejected []RejectedImage `json:"rejected,omitempty"`
}

// UpgradeTarget is one patch of the spec.
type UpgradeTarget struct {
	// Component is mysql, haproxy, or a sidecar's name.
	// +required
	Component string `json:"component"`
	// From is what the spec said before.
	From string `json:"from,omitempty"`
	// Image is what the job chose.
	Image string `json:"image,omitempty"`
	// Active is true until the cluster is next ready. Meanwhile the upgrade goes on even if the patch is undone.
	Active bool `json:"active,omitempty"`
}

// RejectedImage is an image that failed.
type RejectedImage struct {
	// Image is its name, as a spec gives it.
	// +required
	Image string `json:"image"`
	// Reason says how it failed.
	Reason string `json:"reason,omitempty"`
	// Time is when it failed.
	Time metav1.Time `json:"time,omitzero"`
}
