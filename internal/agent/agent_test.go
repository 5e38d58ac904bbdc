package agent

import (
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/disk"
	"risso.dev/mysql-operator/internal/agent/report"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// problemAt measures the volume, and returns the problem that the member then has.
func problemAt(a *agent, usedMiB, sizeMiB uint64) *protocol.Problem {
	a.disk.Record(mysqld.Space{Used: usedMiB << 20, Free: (sizeMiB - usedMiB) << 20})
	a.watchDisk()
	return report.Problem(election.Wait{}, report.Facts{Disk: a.disk.Level(), Starts: *a.starts, Clones: *a.clones})
}

func TestAFullVolumeIsTheCauseUntilItGrows(t *testing.T) {
	for name, test := range map[string]struct {
		used    uint64
		failure string
		want    string
	}{
		"no room":                  {1000, "Plugin initialization aborted", protocol.ReasonVolumeFull},
		"room again after a start": {500, "Operating system error number 28 in a file operation", protocol.ReasonVolumeFull},
		"too little for a clone":   {200, "Clone estimated database size is 2.00 GiB. Available space 800.00 MiB is not enough.", protocol.ReasonVolumeFull},
		"another cause":            {900, "Operating system error number 2 in a file operation", protocol.ReasonServerFailing},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t.Context(), identity{})
			a.disk = disk.NewWatch("m-0", a.journal)
			problemAt(a, test.used, 1000)
			for range 6 {
				a.starts.Fail(errors.New(test.failure))
				a.clones.Fail(errors.New(test.failure))
			}
			if problem := problemAt(a, test.used, 1000); problem.Reason != test.want {
				t.Fatalf("the problem is %+v", problem)
			}
			if problem := problemAt(a, test.used, 4000); problem != nil || a.starts.Waiting() || a.clones.Waiting() {
				t.Fatalf("once it has grown, the problem is %+v, and it waits until %s", problem, a.starts.RetryAt())
			}
		})
	}
}

func TestWhenWritesAwaitAProbe(t *testing.T) {
	backlog := gtid.Range("3e11fa47-71ca-11e1-9e33-c80aa9429562", "", 1, 5)
	connected := protocol.Server{Following: &protocol.Following{Connected: true}}
	for name, test := range map[string]struct {
		own         protocol.Server
		leader      protocol.Leading
		sinceChange time.Duration
		want        bool
	}{
		"following":                 {own: connected},
		"the leader has drained":    {own: connected, leader: protocol.Leading{Drained: true}, sinceChange: time.Hour, want: true},
		"the leader is closed":      {own: connected, leader: protocol.Leading{Closed: true}, want: true},
		"connecting":                {own: protocol.Server{Following: &protocol.Following{}}, want: true},
		"connecting for long":       {own: protocol.Server{Following: &protocol.Following{}}, sinceChange: 2 * time.Second},
		"has voted":                 {own: protocol.Server{Vote: &protocol.Vote{}}},
		"has voted, with a backlog": {own: protocol.Server{Vote: &protocol.Vote{}, Received: backlog}, want: true},
	} {
		leader := protocol.Status{Pod: "m-0", VoterID: "id", Server: &protocol.Server{Leading: &test.leader}}
		s := election.Snapshot{
			Settings: protocol.Settings{ElectionTimeout: time.Second},
			Mysqld:   &election.Mysqld{Server: test.own},
			Lease:    election.Lease{Record: &protocol.Record{Leader: leader.Pod, Voters: []protocol.Voter{leader.Voter()}}},
			Peers:    []election.Peer{{Pod: leader.Pod, Status: &leader}},
		}
		if got := writesAwaitProbe(s, test.sinceChange); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
