package job

import (
	"encoding/json"

	"github.com/google/uuid"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// restoreRequest is what makes two restores the same.
type restoreRequest struct {
	Path    string         `json:"path"`
	Until   string         `json:"until"`
	Cluster protocol.Names `json:"cluster"`
}

// restoreMarker is what a restore leaves on the volume for a second run.
type restoreMarker struct {
	Request restoreRequest `json:"request"`
	// History tells its record from that of a new cluster, which has the same stamp.
	History string          `json:"history"`
	Result  protocol.Result `json:"result"`
}

var firstStamp = protocol.Stamp{Term: 1, Revision: 1}

// markRestored makes the volume the kept one of a cluster with one member, which the agents then adopt.
func markRestored(volume *mysqld.Volume, asked restoreRequest, result protocol.Result, held gtid.Set, serverUUID string) error {
	if err := volume.SyncData(); err != nil {
		return err
	}
	voter := protocol.Voter{Pod: asked.Cluster.Pod(0), ID: uuid.NewString()}
	record := protocol.Record{
		History: uuid.NewString(), Term: firstStamp.Term, Revision: firstStamp.Revision,
		Voters: []protocol.Voter{voter}, LastLeader: voter.Pod,
		Lineage:  protocol.Lineage{GTIDs: held, ServerUUID: serverUUID},
		Election: protocol.Election{Cause: "restored from " + result.Path},
	}
	text, err := json.Marshal(restoreMarker{Request: asked, History: record.History, Result: result})
	if err != nil {
		return errors.Wrap(err, "encoding the restore's note")
	}
	if err := volume.KeepRestore(text); err != nil {
		return err
	}
	return volume.Store(election.Volume{Data: election.Member, ServerUUID: serverUUID, VoterID: voter.ID, Record: &record})
}

// earlierRestore returns an error unless the volume may be overwritten, and a note if a restore has filled it.
func earlierRestore(volume *mysqld.Volume) (*restoreMarker, error) {
	state, err := volume.Load()
	if err != nil {
		return nil, err
	}
	var last restoreMarker
	if json.Unmarshal(volume.LastRestore(), &last) == nil && notYetAdopted(state, last) {
		return &last, nil
	}
	return nil, requireNoData(state)
}

// notYetAdopted reports whether no agent has adopted what that restore made. None takes a write before it has.
func notYetAdopted(state election.Volume, last restoreMarker) bool {
	return state.Data == election.Member && state.Record != nil && state.Record.History == last.History && state.Record.Stamp() == firstStamp
}

func requireNoData(state election.Volume) error {
	const advice = "Nothing was changed; delete its claim to restore, or remove spec.restoreFrom"
	switch {
	case state.Data == election.Unrecognized:
		return finalf("the first member's volume holds files that this operator did not make. %s", advice)
	case state.Diverged.IsEmpty() && (state.Data == election.NoData || state.Data == election.Blank || state.Data == election.Cloning):
		return nil
	default:
		return finalf("the first member's volume already holds a cluster's data, which a restore never overwrites. %s", advice)
	}
}
