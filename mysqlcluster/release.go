package mysqlcluster

import (
	"fmt"
	"strings"
	"time"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

const (
	reasonIllegalUpgrade = "IllegalUpgrade"
	reasonNoImage        = "NoImage"
	untouched            = "No member was touched."
)

// release says whether the members may be given the spec's MySQL image and my.cnf. Until they may, the whole pod
// template stays as it is too, because my.cnf is sized for it.
type release struct {
	mysql choice
	// checking is set while the check Job is needed.
	checking bool
	// At most one of these is set.
	awaited string
	refusal *Stall
	// recheck is when that may change although nothing else does.
	recheck time.Time
}

func (r release) open() bool { return r.mysql.image != "" && r.awaited == "" && r.refusal == nil }

func (c *Cluster) planRelease() release {
	if c.specErr != nil {
		stored := c.storedComponent(mysqlComponent)
		return release{mysql: choice{image: c.last.MysqlImage, why: stored.Message, held: stored.Held}, awaited: "a valid spec"}
	}
	if r := c.restore; r.pending {
		return release{awaited: r.awaited, refusal: r.refusal, recheck: r.recheck}
	}
	h := c.history()
	r := release{mysql: c.chooseMysql(h)}
	switch image := r.mysql.image; {
	case image == "" && c.Status.Upgrade.LastCheckTime.IsZero():
		r.awaited = "the version service to name an image"
	case image == "":
		r.refusal = Stallf(reasonNoImage, "no image is known for spec.upgradeOptions.apply %s: %s. It is asked again; or set spec.mysqlOpts.image.",
			c.Spec.UpgradeOptions.Apply, sentence(c.Status.Upgrade.Message))
	case h.hasData() && c.last.MysqlImage != "" && !c.knownToWork(image):
		r.checking = true
		c.judgeCheck(&r, h)
	}
	return r
}

// knownToWork spares a revert the check: a member runs just that image and my.cnf.
func (c *Cluster) knownToWork(image string) bool {
	hash := c.config.hash()
	_, runs := c.members.find(func(m member) bool { return m.image() == image && m.report.Config == hash })
	isTrusted := image == c.last.MysqlImage || image == c.last.Proven
	return c.registry() == c.last.Registry && (image == c.last.MysqlImage && hash == c.last.Config || isTrusted && (runs || hash == c.last.Config))
}

func (c *Cluster) judgeCheck(r *release, h history) {
	image := r.mysql.image
	check, ok := c.checkResult(image)
	if !ok {
		r.awaited = fmt.Sprintf("the Job %s to check %s and my.cnf", c.Names().CheckJob(), image)
		if t := c.checkTrouble(image); t != nil && c.reached(t.stallsAt) {
			r.awaited, r.refusal = "", Stallf(t.reason, "the Job %s: %s. %s", c.Names().CheckJob(), t.message, untouched)
		} else if t != nil {
			r.awaited, r.recheck = r.awaited+": "+t.message, t.stallsAt
		}
		if retry := c.Observed.Check.retryAt(); !c.reached(retry) {
			r.recheck = retry
		}
		return
	}
	found, err := version.Parse(check.Version)
	illegal := c.illegalStep(h, image, found)
	switch problem := check.Problem; {
	case err != nil:
		cause := "its check gave no version"
		if problem != nil {
			cause = sentence(problem.Message)
		}
		r.refusal = Stallf(protocol.ReasonUnsupportedImage, "%s cannot be used: %s. Check spec.mysqlOpts.image. %s", image, cause, untouched)
	case illegal != "":
		r.refusal = Stallf(reasonIllegalUpgrade, "%s has MySQL %s, and %s. Change spec.mysqlOpts.image. %s", c.resolve(image), found, illegal, untouched)
	case problem != nil:
		r.refusal = Stallf(protocol.ReasonInvalidConfig, "%s refuses my.cnf: %s. Correct spec.mysqlOpts.mysqlConf. %s", image, sentence(problem.Message), untouched)
	case image != c.last.MysqlImage && found.Series().Compare(h.stable.version.Series()) > 0,
		c.registry() != c.last.Registry && found.Series().Compare(h.newest.Series()) > 0:
		if why, known := c.lockout(); !known {
			r.awaited = "a member to list its accounts"
		} else if why != "" {
			r.refusal = Stallf(reasonIllegalUpgrade, "%s is of the next series, and %s. %s", image, why, untouched)
		}
	}
}

// illegalStep says why this release may not open the data. A known name may be another release in a new registry.
func (c *Cluster) illegalStep(h history, image string, to version.Version) string {
	if image == h.stable.image {
		h.newest = h.stable.version
	}
	if between, skips := h.oldest.Series().Skips(to.Series()); skips {
		return fmt.Sprintf("data of %s must be upgraded to %s first", h.oldest, between)
	}
	switch {
	case to.Compare(h.newest) >= 0, image == c.last.MysqlImage && c.registry() == c.last.Registry:
	case !h.newest.CanDowngradeTo(to):
		return fmt.Sprintf("MySQL cannot go back to that from %s", h.newest)
	case !c.Spec.UpgradeOptions.AllowDowngrade:
		return fmt.Sprintf("going back from %s needs spec.upgradeOptions.allowDowngrade", h.newest)
	}
	return ""
}

// lockout says who could no longer log in after a step to the next series, and whether that is known yet.
// If no member can start, the new image may be the cure, and nobody can be asked.
func (c *Cluster) lockout() (why string, known bool) {
	surveyed := c.members.filter(member.running, func(m member) bool { return m.report.Precheck != nil })
	m, ok := surveyed.find(isLeader)
	if !ok {
		m, ok = surveyed.find(func(m member) bool { return m.report.Role != protocol.Joining })
	}
	if !ok {
		_, mayAnswer := c.members.find(func(m member) bool { return m.pod == nil || !m.broken() })
		return "", !mayAnswer
	}
	if accounts := m.report.Precheck.NativePassword; len(accounts) > 0 {
		why = fmt.Sprintf("accounts that use mysql_native_password could not log in there: %s. "+
			"Move them with ALTER USER … IDENTIFIED WITH caching_sha2_password BY …", clip.Plain(strings.Join(accounts, ", "), maxMessageBytes/4))
	}
	return why, true
}
