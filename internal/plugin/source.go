package plugin

import (
	"context"
	"database/sql"
	"net"

	"github.com/pkg/errors"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/upstream"
)

// isStandby stays true after spec.replicateFrom has been removed, until the cluster has been promoted.
func (t *target) isStandby() bool {
	return t.cluster.Spec.ReplicateFrom != nil || meta.FindStatusCondition(t.cluster.Status.Conditions, v1alpha1.ConditionReplicating) != nil
}

// source returns what a standby follows, with the credentials that its agents use.
func (t *target) source(ctx context.Context) (protocol.Source, error) {
	data, err := t.conn.secretData(ctx, t.names.SystemSecret())
	if err != nil {
		return protocol.Source{}, err
	}
	source, err := protocol.Decode[protocol.Source](string(data[protocol.SourceKey]))
	if err != nil {
		return source, errors.Errorf("the cluster has no source: see `%s`", t.commandLine("status")) // the decoder's error may quote the Secret
	}
	return source, nil
}

// openSource reaches a standby's source through its leader's pod, because this machine may have no route to it.
func (t *target) openSource(ctx context.Context, source protocol.SourceServer) (*sql.DB, error) {
	leader := t.cluster.Status.Leader
	if leader == "" {
		return nil, errors.Errorf("the source is reached through the standby's leader, and there is none yet: see `%s`", t.commandLine("status"))
	}
	server := upstream.Server{SourceServer: source}
	server.Via = func(ctx context.Context) (net.Conn, error) { return t.conn.dial(ctx, leader, protocol.SourcePort) }
	pool, err := server.Open(nil)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := pool.PingContext(ctx); err != nil {
		_ = pool.Close() // it has no session
		return nil, errors.New(server.Explain(err))
	}
	return pool, nil
}

func (t *target) record(ctx context.Context) (protocol.Record, error) {
	var lease coordinationv1.Lease
	if err := t.conn.get(ctx, t.names.Base(), &lease); err != nil {
		return protocol.Record{}, errors.Wrap(err, "reading the leadership record")
	}
	return protocol.Decode[protocol.Record](lease.Annotations[protocol.RecordAnnotation])
}
