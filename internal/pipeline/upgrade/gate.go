package upgrade

import (
	"fmt"

	batchv1 "k8s.io/api/batch/v1"

	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/history"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

const (
	reasonIllegalUpgrade = "IllegalUpgrade"
	untouched            = "No member was touched."
)

// Gate is the rollout gate. It says whether the members may be given the chosen MySQL image and the spec's my.cnf.
//
// While it is closed, the whole pod template stays as it is too, because my.cnf is sized for the pod's resources. For
// example, one edit lowers the memory limit and misspells a setting. The check Job rejects the new my.cnf, so the
// members keep the old one. If they got the lower limit anyway, the old buffer pool would not fit into it.
type Gate struct {
	condition.Hold

	check checkJob
	// imageToCheck is set while the check Job is needed.
	imageToCheck string
}

// Open reports whether the members may be given the image and my.cnf.
func (g Gate) Open() bool { return !g.Holds() }

// CheckJob plans the Job that tries the image and my.cnf.
func (g Gate) CheckJob() observed.JobPlan {
	cluster := g.check.cluster
	var wanted *batchv1.Job
	if g.imageToCheck != "" {
		wanted = g.check.wanted(g.imageToCheck)
	}
	_, hasResult := observed.ResultOf[protocol.Check](cluster.Check)
	return cluster.Check.Plan(cluster.Names().CheckJob(), wanted, hasResult, cluster.Time)
}

// gatekeeper decides whether the Gate is open, for a valid spec.
type gatekeeper struct {
	cluster    *observed.Cluster
	top        *topology.Topology
	data       history.History
	myCnf      string
	configHash string
	check      checkJob
}

func (g gatekeeper) decide(image string) Gate {
	gate, stored := Gate{check: g.check}, g.cluster.Status.Upgrade
	switch {
	case image == "" && stored.LastCheckTime.IsZero():
		gate.Hold = condition.Await("the version service to name an image")
	case image == "":
		gate.Hold = condition.Block("NoImage", "no image is known for spec.upgradeOptions.apply %s: %s. It is asked again; or set spec.mysqlOpts.image.",
			g.cluster.Spec.UpgradeOptions.Apply, condition.Sentence(stored.Message))
	case !g.data.HasData() || !g.top.Applied.Exists():
		// No running member could be harmed, so the members are the check.
	case !g.knownToWork(image):
		gate.imageToCheck, gate.Hold = image, g.judgeCheck(image)
	}
	return gate
}

// knownToWork reports whether the check can be skipped, because nothing has changed or an edit is being reverted.
func (g gatekeeper) knownToWork(image string) bool {
	last := g.top.Applied
	imageIsKnown := g.sameRegistry() && (image == last.MysqlImage || image == last.LastKnownGood)
	aMemberRunsBoth := g.top.Members.Any(func(m member) bool { return m.Image() == image && m.Report.Config == g.configHash })
	return imageIsKnown && (g.configHash == last.ConfigHash || aMemberRunsBoth) && len(g.stranded()) == 0
}

// sameRegistry is false when the same image name may stand for another release.
func (g gatekeeper) sameRegistry() bool { return g.cluster.Registry() == g.top.Applied.Registry }

func (g gatekeeper) judgeCheck(image string) condition.Hold {
	result, ok := g.check.result(image)
	if !ok {
		return g.awaitCheck(image)
	}
	found, err := version.Parse(result.Version)
	if err != nil || result.Problem != nil && result.Problem.Reason == protocol.ReasonUnsupportedImage {
		why := "its check gave no version"
		if result.Problem != nil {
			why = condition.Sentence(result.Problem.Message)
		}
		return condition.Block(protocol.ReasonUnsupportedImage, "%s cannot be used: %s. Check spec.mysqlOpts.image. %s", image, why, untouched)
	}
	if why := g.whyIllegal(image, found); why != "" {
		return condition.Block(reasonIllegalUpgrade, "%s has MySQL %s, and %s. Change spec.mysqlOpts.image. %s", g.cluster.WithRegistry(image), found, why, untouched)
	}
	if hold := g.judgeConfig(image, result); hold.Holds() {
		return hold
	}
	if !g.entersNextSeries(image, found.Series()) {
		return condition.Hold{}
	}
	switch why, known := Lockout(g.top); {
	case !known:
		return condition.Await("a member to list its accounts")
	case why != "":
		return condition.Block(reasonIllegalUpgrade, "%s is of the next series, and %s. %s", image, why, untouched)
	}
	return condition.Hold{}
}

func (g gatekeeper) awaitCheck(image string) condition.Hold {
	name := g.cluster.Names().CheckJob()
	hold := condition.Await("the Job %s to check %s and my.cnf", name, image)
	switch issue := g.check.issue(image); {
	case issue == nil:
	case g.cluster.Reached(issue.GraceEnds):
		hold = condition.Block(issue.Reason, "the Job %s: %s. %s", name, issue.Message, untouched)
	default:
		hold.Awaited, hold.Recheck = hold.Awaited+": "+issue.Message, issue.GraceEnds
	}
	if retry := g.cluster.Check.RetryAt(); !g.cluster.Reached(retry) {
		hold.Recheck = retry
	}
	return hold
}

// whyIllegal says why a release may not open the data. It is empty if it may.
func (g gatekeeper) whyIllegal(image string, to version.Version) string {
	if between, skips := g.data.Oldest.Series().Skips(to.Series()); skips {
		return fmt.Sprintf("data of %s must be upgraded to %s first", g.data.Oldest, between)
	}
	if g.check.isMembersImage(image) {
		return "" // only my.cnf is new
	}
	if source, known := g.top.SourceVersion(); known {
		if _, skips := source.Series().Skips(to.Series()); skips {
			return fmt.Sprintf("that cannot follow this standby's source, which runs %s", source)
		}
	}
	from := g.data.Newest
	if image == g.data.Stable.Image {
		from = g.data.Stable.Version // a canary's newer data is replaced by a clone
	}
	switch step := from.StepTo(to); {
	case step == version.ImpossibleDowngrade:
		return fmt.Sprintf("MySQL cannot go back to that from %s", from)
	case step == version.Downgrade && !g.cluster.Spec.UpgradeOptions.AllowDowngrade:
		return fmt.Sprintf("going back from %s needs spec.upgradeOptions.allowDowngrade", from)
	}
	return ""
}

func (g gatekeeper) entersNextSeries(image string, series version.Series) bool {
	return image != g.top.Applied.MysqlImage && series.Compare(g.data.Stable.Version.Series()) > 0 ||
		!g.sameRegistry() && series.Compare(g.data.Newest.Series()) > 0
}
