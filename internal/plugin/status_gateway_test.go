package plugin

import (
	"errors"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
)

func TestStatusAddsUpTheGateways(t *testing.T) {
	text := textOf(status{Gateway: addUpSessions([]protocol.GatewayStats{
		{Sessions: 10, Pinned: map[protocol.Pin]int{protocol.PinNamedLock: 1, protocol.PinNoTLS: 2}},
		{Sessions: 5, Pinned: map[protocol.Pin]int{protocol.PinNoTLS: 3}},
		{},
	}, []error{nil, nil, errors.New("no answer")})})
	for _, want := range []string{"15 open, 6 pinned, not counting 1 gateway that did not answer", "sessions:\n  5  NoTLS", "spec.gateway.rsaLogin\n  1  NamedLock"} {
		if !strings.Contains(text, want) {
			t.Errorf("it lacks %q:\n%s", want, text)
		}
	}
	if text := textOf(status{Gateway: addUpSessions(nil, nil)}); !strings.Contains(text, "no gateway answered") {
		t.Error(text)
	}
}
