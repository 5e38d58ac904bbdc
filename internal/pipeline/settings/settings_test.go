package settings_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestFailoverSettings(t *testing.T) {
	for spec, want := range map[string]protocol.Settings{
		"{}": {MaxBacklog: time.Second, HandoverWait: 10 * time.Minute, MinCopies: 1},
		"{failover: {maxBacklog: 0s, handoverWait: 0s, minCopies: 3}}": {MinCopies: 3},
	} {
		got := pipelinetest.Healthy(t).Spec(spec).StoreSettings()
		if got.MaxBacklog != want.MaxBacklog || got.HandoverWait != want.HandoverWait || got.MinCopies != want.MinCopies {
			t.Errorf("%s: got %+v", spec, got)
		}
	}
}
