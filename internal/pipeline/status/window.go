package status

import (
	"slices"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/desired"
	"risso.dev/mysql-operator/internal/pipeline/pools"
	"risso.dev/mysql-operator/internal/pipeline/requests"
)

const reasonAwaitingWindow = "AwaitingWindow"

// awaitingWindow describes the work that waits for the maintenance window. It is empty if none does.
//
// Such a cluster is Ready, because it does as its spec says. Otherwise a deployment tool would report it as failing for days.
func awaitingWindow(plan *pipeline.Plan) string {
	proxiesWait := slices.ContainsFunc(plan.Templates.Deployments, func(d desired.Deployment) bool { return d.Withheld })
	switch {
	case plan.Rollout.AwaitsWindow || proxiesWait || slices.ContainsFunc(plan.Pools, func(pool pools.Pool) bool { return pool.AwaitsWindow }):
		return "a rollout begins once " + plan.Window.Opens() + ". To begin it now, set the annotation " + names.KeyPrefix + requests.Restart
	case plan.Migration.AwaitsWindow:
		return "the next PVC is replaced once " + plan.Window.Opens() + ". To begin now, remove spec.maintenanceWindow"
	}
	return ""
}

func windowWarnings(plan *pipeline.Plan) []v1alpha1.Warning {
	if message := awaitingWindow(plan); message != "" {
		return []v1alpha1.Warning{{Reason: reasonAwaitingWindow, Message: message}}
	}
	return nil
}
