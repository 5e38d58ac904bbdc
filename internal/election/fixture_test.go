package election_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// cluster is a moment in a cluster's life, for table tests to change and then ask one member about.
type cluster struct {
	settings protocol.Settings
	record   protocol.Record
	members  []*election.Snapshot
	away     map[int]bool
	statuses []protocol.Status
}

func podName(ordinal int) string { return fmt.Sprint("m-", ordinal) }

// written is what the first leader wrote, and foreign is from no leader.
func written(last int64) gtid.Set { return gtid.Range("uuid0", "", 1, last) }

var foreign = gtid.Of("elsewhere", "", 1)

// healthy returns a cluster that m-0 has long led in term 5.
func healthy(replicas int) *cluster {
	c := &cluster{
		settings: protocol.Settings{
			Replicas: replicas, Pods: replicas, ElectionTimeout: electionTimeout, StallTimeout: stallTimeout, AutoRebuild: true,
		},
		record: protocol.Record{
			History: "ours", Term: 5, Revision: 20, Leader: "m-0", LastLeader: "m-0", Acks: protocol.SettledAcks(replicas),
			Lineage: protocol.Lineage{ServerUUID: "uuid0"},
		},
		away: map[int]bool{},
	}
	leading := &protocol.Leading{Term: 5, Acks: c.record.Acks, Provisioned: true}
	for i := range replicas {
		voter := protocol.Voter{Pod: podName(i), ID: fmt.Sprint("id", i)}
		server := protocol.Server{Run: "run", UUID: fmt.Sprint("uuid", i), Version: "8.4.2", Executed: written(10), Leading: leading}
		if i > 0 {
			server.Leading, server.Applying = nil, true
			server.Following = &protocol.Following{Term: 5, CredentialID: voter.ID, Connected: true}
			leading.Credentials = append(leading.Credentials, protocol.ReplicationCredential{ID: voter.ID, Voter: voter, Run: "run", Acknowledges: true})
		}
		c.record.Voters = append(c.record.Voters, voter)
		c.members = append(c.members, &election.Snapshot{
			Pod: voter.Pod, Nonce: "nonce", Process: election.Up, Mysqld: &election.Mysqld{Server: server, Receiving: i > 0},
			Volume: election.Volume{Data: election.Member, ServerUUID: server.UUID, VoterID: voter.ID, Record: &c.record},
			Lease:  election.Lease{Read: true, Version: "v", Record: &c.record, Own: i == 0},
			Timers: election.Timers{SinceLeaderChange: time.Hour},
		})
	}
	return c
}

func (c *cluster) mysqld(i int) *election.Mysqld { return c.members[i].Mysqld }

// openElection has every member vote in term 6, with all that it holds.
func (c *cluster) openElection() {
	c.record.Term, c.record.Leader = 6, ""
	for _, m := range c.members {
		m.Timers.SinceLeaderChange = time.Second
		m.Mysqld.Leading, m.Mysqld.Following, m.Mysqld.Offline = nil, nil, true
		m.Mysqld.Vote = &protocol.Vote{Term: 6, Held: m.Mysqld.Held(), Backlog: m.Mysqld.Backlog().Count()}
	}
}

// lose takes members away, long enough ago for any timer.
func (c *cluster) lose(ordinals ...int) {
	for _, i := range ordinals {
		c.away[i] = true
	}
	for _, m := range c.members {
		if c.away[0] {
			m.Timers.Leaderless, m.Timers.ReplicationSilence = time.Hour, time.Hour
		}
	}
}

func (c *cluster) wipe(ordinals ...int) {
	for _, i := range ordinals {
		m := c.members[i]
		m.Volume = election.Volume{Data: election.Blank, VoterID: fmt.Sprint("blank", i)}
		m.Mysqld = &election.Mysqld{Server: protocol.Server{Run: "new", Version: "8.4.2"}, Offline: true}
		m.Timers.Leaderless, m.Timers.ReplicationSilence = time.Hour, time.Hour
	}
}

func (c *cluster) loseLease() {
	for _, m := range c.members {
		m.Lease = election.Lease{Read: true, Version: "new", Expected: c.record.Stamp()}
	}
}

func (c *cluster) request(kind protocol.RequestType, pod string) {
	c.settings.Requests = []protocol.Request{{Type: kind, ID: "request", Pod: pod}}
}

// view lets the members exchange statuses until those agree, and returns what one of them sees.
func (c *cluster) view(i int) election.Snapshot {
	for range 3 {
		statuses := make([]protocol.Status, len(c.members))
		for j, m := range c.members {
			statuses[j] = c.withPeers(*m).Status()
		}
		c.statuses = statuses
	}
	return c.withPeers(*c.members[i])
}

func (c *cluster) withPeers(s election.Snapshot) election.Snapshot {
	s.Settings = c.settings
	for i := range c.settings.Pods {
		peer := election.Peer{Pod: podName(i), Silence: time.Hour}
		if !c.away[i] && c.statuses != nil {
			peer.Status, peer.Silence = &c.statuses[i], 0
		}
		if peer.Pod != s.Pod {
			s.Peers = append(s.Peers, peer)
		}
	}
	return s
}

// decision is a row of a table: in a healthy cluster so changed, this member's action matches want.
type decision struct {
	name             string
	replicas, member int
	change           func(*cluster)
	// want is the summary of the action, in which … stands for any text.
	want string
}

func checkDecisions(t *testing.T, decisions []decision) {
	for _, d := range decisions {
		t.Run(d.name, func(t *testing.T) {
			c := healthy(d.replicas)
			d.change(c)
			got := summary(election.Next(c.view(d.member)))
			if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(d.want), "…", ".*") + "$").MatchString(got) {
				t.Errorf("\n got: %s\nwant: %s", got, d.want)
			}
		})
	}
}

func summary(action election.Action) string {
	switch action := action.(type) {
	case election.Wait:
		text := strings.TrimSpace(cmp.Or(action.Reason, "Wait") + " " + action.Message)
		if action.Needs != nil {
			text += fmt.Sprint(" ", action.Needs)
		}
		return text
	case election.UpdateRecord:
		record := action.Record
		text := fmt.Sprintf("%s (%s, term %d, voters %v, acks %d)", describe(action), record.History, record.Term, record.VoterPods(), record.Acks)
		for _, outcome := range record.Outcomes {
			text += strings.TrimRight(fmt.Sprint(" ", outcome.State, " ", outcome.Message), " ")
		}
		return text
	default:
		return describe(action)
	}
}
