package agent

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"risso.dev/mysql-operator/internal/durable"
	"risso.dev/mysql-operator/internal/protocol"
)

// pinnedPath outlives the container, but not the pod.
func (a *agent) pinnedPath() string { return filepath.Join(a.server.RunDir, "pinned.cnf") }

// configChoice is the newest my.cnf as tried on this image, and the one that this pod runs with.
type configChoice struct {
	checked, refusal string
	// checking is set while a check runs.
	checking chan configCheck
	// pinned changes only when the operator says so: a newer one may be sized for resources that only the next pod has.
	pinned string
	// restartFor is the hash of a my.cnf that could not be applied online.
	restartFor string
}

type configCheck struct {
	myCnf, refusal string
	err            error
}

// checkConfig tries each new my.cnf in the background, so that the operator knows before it restarts anything.
func (a *agent) checkConfig(ctx context.Context) {
	c := &a.config
	select {
	case check := <-c.checking:
		if c.checking = nil; check.err != nil {
			a.journal.warnOnce("checking my.cnf failed", check.err)
		} else {
			c.checked, c.refusal, a.starts = check.myCnf, check.refusal, failures{}
		}
	default:
	}
	if c.checking != nil || c.checked == a.inputs.myCnf {
		return
	}
	result, check := make(chan configCheck, 1), configCheck{myCnf: a.inputs.myCnf}
	c.checking = result
	go func() {
		const limit, retryPause = 5 * time.Minute, 2 * time.Second
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		if check.refusal, check.err = a.server.Validate(ctx, check.myCnf); check.err != nil {
			time.Sleep(retryPause)
		}
		result <- check
		a.poke()
	}()
}

// chooseConfig returns the my.cnf to start with. It is never one that mysqld is known to refuse.
func (a *agent) chooseConfig() (string, error) {
	if pinned, err := os.ReadFile(a.pinnedPath()); err == nil && len(pinned) > 0 {
		return string(pinned), nil
	}
	switch last := a.server.Volume.LastConfig(); {
	case last != "" && last == a.inputs.myCnf:
		return last, nil // whatever the check finds
	case a.config.checked != a.inputs.myCnf:
		return "", errNotYet
	case a.config.refusal == "":
		return a.config.checked, nil
	case last != "":
		return last, nil
	default:
		return "", errNotYet
	}
}

// pinConfig keeps a my.cnf that mysqld has come up with.
func (a *agent) pinConfig(myCnf string) error {
	if err := a.pin(myCnf); err != nil {
		return err
	}
	return a.server.Volume.KeepConfig(myCnf)
}

// pin makes this the my.cnf of each later start in this pod. It writes only to memory.
func (a *agent) pin(myCnf string) error {
	a.config.pinned = myCnf
	return durable.Replace(a.pinnedPath(), []byte(myCnf))
}

func refusedConfig(refusal string) *protocol.Problem {
	return &protocol.Problem{Reason: protocol.ReasonInvalidConfig, Message: clipMessage("my.cnf is refused: " + refusal)}
}
