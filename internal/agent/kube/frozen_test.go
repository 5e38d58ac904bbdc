package kube

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// frozen is a Lease as UpdateRecord left it, in format 1. Users have such Leases, so it is never edited, whatever the code becomes.
const frozen = "testdata/format1/lease.json"

// frozenRecord is what it says: a switchover has ended, and a rebuild is under way.
func frozenRecord(t *testing.T) protocol.Record {
	gtids, err := gtid.Parse("3e11fa47-71ca-11e1-9e33-c80aa9429562:1-48211,8a94f357-aab4-11df-86ab-c80aa9429562:1-9:import:1-3")
	check(t, err)
	return protocol.Record{
		History: "5f0c2a9e7b1d4c38", Revision: 23, Term: 4, Leader: "db-mysql-1", LastLeader: "db-mysql-1", Acks: 1,
		Voters: []protocol.Voter{
			{Pod: "db-mysql-0", ID: "a3d90c61f47e2b85"}, {Pod: "db-mysql-1", ID: "17c8e5b20d6f93a4"}, {Pod: "db-mysql-2", ID: "e6402bd79a1c58f3"},
		},
		Lineage: protocol.Lineage{GTIDs: gtids, ServerUUID: "8a94f357-aab4-11df-86ab-c80aa9429562"},
		Election: protocol.Election{
			Cause: "a person asked for a switchover to db-mysql-1", Preferred: "db-mysql-1",
			Since: time.Date(2026, time.December, 24, 18, 0, 0, 123456789, time.UTC),
		},
		Outcomes: []protocol.Outcome{{
			Request: protocol.Request{Type: protocol.Switchover, ID: "c41f9a02", Pod: "db-mysql-1"},
			State:   protocol.Succeeded, Message: "db-mysql-1 is the leader",
		}, {
			Request: protocol.Request{Type: protocol.Rebuild, ID: "7be03d55", Pod: "db-mysql-2"},
			State:   protocol.Running, VoterID: "e6402bd79a1c58f3",
		}},
	}
}

func TestFormat1StaysReadable(t *testing.T) {
	content, err := os.ReadFile(frozen)
	check(t, err)
	var object coordinationv1.Lease
	check(t, yaml.UnmarshalStrict(content, &object))
	lease, err := decode(&object)
	check(t, err)
	if diff := cmp.Diff(new(frozenRecord(t)), lease.Record, cmp.Transformer("text", gtid.Set.String)); diff != "" {
		t.Fatal(diff)
	}

	// An agent writes back the record that it read, so a field that it drops is lost to all.
	again, err := protocol.Encode(*lease.Record)
	check(t, err)
	if want := object.Annotations[protocol.RecordAnnotation]; again != want {
		t.Errorf("the record came back as\n%s, want\n%s", again, want)
	}
}
