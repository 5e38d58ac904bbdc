package mysqld_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

// storedMember is a state.json in format 1, which every later release must read.
const storedMember = `{"format":1,"data":"Member","serverUUID":"u","voterID":"v","boot":"b","doubtful":true,"tail":"t","imported":true,
	"record":{"history":"h","revision":4,"term":2,"voters":[{"pod":"db-mysql-0","id":"v"}],"acks":0,"lineage":{"gtids":""},"election":{"cause":"c"}}}`

func TestLoad(t *testing.T) {
	member := election.Volume{
		Data: election.Member, ServerUUID: "u", VoterID: "v", Boot: "b", RelayLogSuspect: true, Tail: "t", Imported: true,
		Record: &protocol.Record{
			History: "h", Revision: 4, Term: 2, Voters: []protocol.Voter{{Pod: "db-mysql-0", ID: "v"}}, Election: protocol.Election{Cause: "c"},
		},
	}
	for name, test := range map[string]struct {
		files   map[string]string
		want    election.Volume
		wantErr string
	}{
		"new":                      {files: map[string]string{"lost+found/x": ""}},
		"a member":                 {files: map[string]string{"risso/state.json": storedMember, "data/mysql.ibd": ""}, want: member},
		"half-made":                {files: map[string]string{"risso/state.json": `{"format":1,"data":""}`, "data/mysql.ibd": ""}},
		"its data removed":         {files: map[string]string{"risso/state.json": storedMember}},
		"its state removed":        {files: map[string]string{"data/mysql.ibd": ""}, want: election.Volume{Data: election.Unrecognized}},
		"another operator's":       {files: map[string]string{"ibdata1": ""}, want: election.Volume{Data: election.Unrecognized}},
		"damaged":                  {files: map[string]string{"risso/state.json": "{", "data/mysql.ibd": ""}, wantErr: "state.json is damaged"},
		"written by a later agent": {files: map[string]string{"risso/state.json": `{"format":3}`}, wantErr: "has format 3"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for path, text := range test.files {
				testkit.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
				testkit.Check(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o600))
			}
			volume := testkit.Must(mysqld.Lock(root))(t)
			defer func() { testkit.Check(t, volume.Unlock()) }()
			got, err := volume.Load()
			if (err == nil) != (test.wantErr == "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
				t.Fatalf("got the error %v, want %q", err, test.wantErr)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Fatal(diff)
			}
			if got.Data == election.Member {
				testkit.Check(t, volume.Store(got))
				if diff := cmp.Diff(got, testkit.Must(volume.Load())(t)); diff != "" {
					t.Fatal(diff)
				}
			}
		})
	}
}

func TestMysqldKeepsTheLockWithoutItsAgent(t *testing.T) {
	m := newMember(t, "8.4.2", newCertificate(t))
	ended := make(chan error, 1)
	go func() { ended <- m.Initialize(bounded(t), "[mysqld]\n") }()
	eventually(t, "mysqld runs", func() bool { return m.log.String() != "" })
	m.unlock()
	if _, err := mysqld.Lock(m.root); !errors.Is(err, mysqld.ErrLocked) {
		t.Fatalf("locking beside a running mysqld gave %v", err)
	}
	testkit.Check(t, <-ended)
	testkit.Check(t, testkit.Must(mysqld.Lock(m.root))(t).Unlock())
}

func TestAStartThatFailsQuotesTheCause(t *testing.T) {
	m := newMember(t, "8.4.2", newCertificate(t))
	testkit.Check(t, os.Mkdir(filepath.Join(m.root, "data"), 0o700))
	process, client, err := m.Start(smallConfig, m.uuid)
	testkit.Check(t, err)
	defer client.Close()
	if _, _, err := mysqld.AwaitUp(bounded(t), process, client); err == nil || !strings.Contains(err.Error(), "cannot find the path") {
		t.Fatalf("a start on an empty directory gave %v", err)
	}
}

func TestAnOlderSeriesSaysWhyItRefusesTheData(t *testing.T) {
	m := newMember(t, "8.4.2", newCertificate(t))
	testkit.Check(t, m.Initialize(bounded(t), "[mysqld]\n"))
	m.Binary = newMember(t, "8.0.33", newCertificate(t)).Binary
	process, client, err := m.Start(smallConfig, m.uuid)
	testkit.Check(t, err)
	defer client.Close()
	if _, _, err := mysqld.AwaitUp(bounded(t), process, client); err == nil || !strings.Contains(err.Error(), "80402") {
		t.Fatalf("the start gave %v", err)
	}
}
