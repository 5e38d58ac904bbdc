package versioncheck

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/requests"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
	"risso.dev/mysql-operator/internal/version"
)

// Result is what comes of asking the version service.
type Result struct {
	// Backup, if set, must be taken first. Nothing else in the Result counts then, and the check runs again afterwards.
	Backup *v1alpha1.MysqlBackup
	// Patches put the chosen images into the spec.
	Patches []upgrade.ImagePatch

	targets []v1alpha1.UpgradeTarget
	time    metav1.Time
	message string
	failed  bool
	// requestID identifies the check-version request that this check answers.
	requestID string
}

// Choose picks among the service's offers, which are by the service's component names. After a failure, the components
// that the service did answer for may still move.
func Choose(plan *pipeline.Plan, offers map[string][]version.Offer, failure error) Result {
	result := Result{time: metav1.NewTime(plan.Cluster.Time), failed: failure != nil, requestID: plan.Requests.Stored(requests.CheckVersion).ID}
	var notes []string
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if failure != nil {
		note("the version service failed: %s", condition.Sentence(failure.Error()))
	}
	backup, backupFailure := plan.Backups.BeforeUpgrade()
	for _, component := range plan.Upgrade.Components {
		name, offered := component.Name, offers[component.OfferedAs]
		if failure != nil && len(offered) == 0 {
			continue
		}
		switch best := bestOffer(plan, component, offered); {
		case best.Image == "" || best.Image == component.Chosen.Image:
			note("%s stays: %s", name, best.Why)
		case best.Image == plan.Upgrade.Recorded.Target(name).Image && !plan.Upgrade.AwaitsImage:
			note("%s stays: %s was applied once, and taken back", name, best.Image)
		case component.Kind == upgrade.Mysql && backup != nil:
			return Result{Backup: backup, time: result.time, requestID: result.requestID}
		case component.Kind == upgrade.Mysql && backupFailure != "":
			result.failed = true
			note("%s stays, although %s is offered: %s", name, best.Image, backupFailure)
		default:
			note("%s moves to %s: %s", name, best.Image, best.Why)
			result.Patches = append(result.Patches, upgrade.ImagePatch{Path: component.Path, Image: best.Image})
			result.targets = append(result.targets, v1alpha1.UpgradeTarget{Component: name, From: component.InSpec, Image: best.Image, Active: true})
		}
	}
	result.message = condition.Message(strings.Join(notes, "; "))
	return result
}

func bestOffer(plan *pipeline.Plan, component upgrade.Component, offers []version.Offer) version.Choice {
	policy, isRejected, data := plan.Cluster.UpgradePolicy(), plan.Upgrade.Recorded.IsRejected, plan.History
	if component.Kind != upgrade.Mysql {
		return version.ChooseCompanion(offers, policy, component.Chosen.Image, isRejected)
	}
	if !data.HasData() {
		return version.ChooseMysql(offers, policy, version.Current{Image: plan.Upgrade.DefaultImage, Fresh: true}, isRejected)
	}
	best := version.ChooseMysql(offers, policy, version.Current{Image: data.Stable.Image, Version: data.Newest}, isRejected)
	to, err := version.Parse(best.Version)
	if best.Image == "" || err != nil || to.Series() == data.Newest.Series() {
		return best
	}
	// The rollout gate would block this step, and the image would be rejected for something that is not its fault.
	if why, _ := upgrade.Lockout(plan.Topology); why != "" {
		return version.Choice{Why: fmt.Sprintf("%s is of the next series, and %s", best.Version, why)}
	}
	return best
}

// Failed returns the failed check that this one becomes if the API server rejects its backup or its patches.
func (r Result) Failed(rejection error) Result {
	return Result{time: r.time, requestID: r.requestID, failed: true, message: condition.Message("nothing moves: " + rejection.Error())}
}

// Record notes the check in a status, which may be newer than the one that the check began with.
func (r Result) Record(next *v1alpha1.MysqlClusterStatus) {
	next.Upgrade.LastCheckTime, next.Upgrade.LastCheckFailed, next.Upgrade.Message = r.time, r.failed, r.message
	for _, target := range r.targets {
		next.Upgrade.Targets = slices.DeleteFunc(next.Upgrade.Targets, func(t v1alpha1.UpgradeTarget) bool { return t.Component == target.Component })
		next.Upgrade.Targets = append(next.Upgrade.Targets, target)
	}
	for i := range next.Requests {
		if request := &next.Requests[i]; request.ID == r.requestID && requests.IsOpen(*request) {
			request.State, request.Message = v1alpha1.RequestSucceeded, r.message
			if r.failed {
				request.State = v1alpha1.RequestFailed
			}
		}
	}
}
