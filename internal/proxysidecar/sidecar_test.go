package proxysidecar

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

func address(ordinal int) netip.Addr { return netip.AddrFrom4([4]byte{127, 0, 0, byte(10 + ordinal)}) }

func TestPlan(t *testing.T) {
	reader, leader := protocol.Route{Readable: true}, protocol.Route{Term: 4, Writable: true, Readable: true}
	for name, tc := range map[string]struct {
		members []protocol.Route
		// want has, for each member, w if it takes writes and r if it takes reads.
		want string
	}{
		"healthy":                        {[]protocol.Route{reader, leader, reader}, "r w r"},
		"no follower is fit":             {[]protocol.Route{{}, leader, {}}, " wr "},
		"an election":                    {[]protocol.Route{reader, {}, reader}, "r  r"},
		"a handover":                     {[]protocol.Route{{}, {Term: 4}}, " "},
		"a leader that cannot commit":    {[]protocol.Route{{Term: 4, Readable: true}}, "r"},
		"a deposed leader does not know": {[]protocol.Route{{Term: 3, Writable: true, Readable: true}, leader}, " wr"},
		"its successor is not yet ready": {[]protocol.Route{leader, {Term: 5}}, " "},
	} {
		heard := route.Routes{}
		for ordinal, route := range tc.members {
			route.Pod = protocol.Names("db").Pod(ordinal)
			heard[address(ordinal)] = route
		}
		p, got := planFor(heard), make([]string, len(tc.members))
		for ordinal := range got {
			got[ordinal] = map[bool]string{true: "w"}[p.writer == address(ordinal)] + map[bool]string{true: "r"}[p.readers[ordinal] == address(ordinal)]
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, want %q", name, strings.Join(got, " "), tc.want)
		}
	}
}

func TestOnlyANewLeaderClosesSessions(t *testing.T) {
	for name, tc := range map[string]struct {
		is     server
		writer netip.Addr
		want   string
	}{
		"as it should be":    {server{address(0), true}, address(0), ""},
		"silent":             {server{address(0), true}, netip.Addr{}, "state maint"},
		"heard again":        {server{address(0), false}, address(0), "state ready"},
		"it has a successor": {server{address(0), false}, address(1), "state maint,shutdown,addr 127.0.0.11,state ready"},
	} {
		commands := strings.Join(plan{writer: tc.writer}.commands(map[string]server{protocol.ProxyWriter: tc.is}), ",")
		if got := strings.NewReplacer("set server writes/leader ", "", " sessions server writes/leader", "").Replace(commands); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func listen(t *testing.T, network, address string) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// This tests which agents the sidecar believes, against a fake HAProxy. The sandbox scenarios use the real one.
func TestItFindsMembersThatDNSDoesNotKnow(t *testing.T) {
	var port uint16
	for ordinal, said := range []protocol.Route{
		{Namespace: "shop", Pod: "db-mysql-0", Peers: []string{address(1).String(), "nonsense"}},
		{Namespace: "shop", Pod: "db-mysql-1", Term: 2, Writable: true},
		{Namespace: "other", Pod: "db-mysql-2", Term: 9, Writable: true},
	} {
		feed, listener := route.NewFeed(), listen(t, "tcp", netip.AddrPortFrom(address(ordinal), port).String())
		said.Timeout, port = time.Minute, uint16(listener.Addr().(*net.TCPAddr).Port)
		feed.Publish(said)
		go func() { _ = (&http.Server{Handler: feed, ReadHeaderTimeout: time.Minute}).Serve(listener) }()
	}
	socket := listen(t, "unix", filepath.Join(t.TempDir(), "s"))
	s := &sidecar{haproxy: haproxy{socket.Addr().String()}, watcher: route.Watcher{
		Names: "db", Namespace: "shop", AgentPort: port, Interval: 20 * time.Millisecond,
		LookUp: func(context.Context, string) ([]string, error) {
			return []string{address(0).String(), address(2).String()}, nil
		},
	}}
	go s.run(t.Context())
	defer time.AfterFunc(time.Minute, func() { _ = socket.Close() }).Stop()

	for seen := 0; seen < 10; {
		connection, err := socket.Accept()
		if err != nil {
			t.Fatalf("the leader was named %d times: %v", seen, err)
		}
		commands, _ := bufio.NewReader(connection).ReadString('\n')
		fmt.Fprintln(connection, "1\n2 writes 1 leader 127.0.0.1 0 5") // whatever it is told
		_ = connection.Close()
		if strings.Contains(commands, address(2).String()) {
			t.Fatalf("another cluster's member is used: %s", commands)
		}
		if strings.Contains(commands, fmt.Sprintf("%s addr %s;set server %[1]s state ready", protocol.ProxyWriter, address(1))) {
			seen++
		}
	}
}
