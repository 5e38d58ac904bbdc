package job

import (
	"context"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/pki"
)

const (
	// statementTimeout is generous, since nobody waits on a Job's server, and its disk may be slow.
	statementTimeout = 10 * time.Minute
	shutdownTimeout  = time.Hour

	// privateCnf follows the cluster's my.cnf, and so wins over it. A Job's server does nothing by itself, is reached
	// only from its pod, and leaves data that needs no recovery. A crash voids that data, so torn pages do not matter.
	privateCnf = `
[mysqld]
event_scheduler = OFF
loose_mysqlx_bind_address = ` + loopback + `
general_log = OFF
slow_query_log = OFF
innodb_buffer_pool_dump_at_shutdown = OFF
innodb_buffer_pool_load_at_startup = OFF
innodb_doublewrite = OFF
innodb_fast_shutdown = 1
`
	// smallCnf makes a server fit in 1 GiB, whatever the members' size.
	smallCnf = `
[mysqld]
innodb_dedicated_server = OFF
innodb_buffer_pool_size = 128M
innodb_buffer_pool_chunk_size = 128M
innodb_buffer_pool_instances = 1
innodb_log_buffer_size = 16M
innodb_redo_log_capacity = 32M
key_buffer_size = 1M
max_connections = 20
table_open_cache = 400
table_definition_cache = 400
large_pages = OFF
`
)

// instance is one run of a Job's mysqld.
type instance struct {
	process       *mysqld.Process
	client        *mysql.Client
	uuid, version string
}

// start has no deadline, because recovery and upgrades take as long as they take.
func (j *job) start(ctx context.Context, myCnf, serverUUID string) (*instance, error) {
	if err := j.writeCertificate(); err != nil {
		return nil, err
	}
	process, client, err := j.server.Start(myCnf+privateCnf, serverUUID)
	if err != nil {
		return nil, err
	}
	in := &instance{process: process, client: client}
	if in.uuid, in.version, err = mysqld.AwaitUp(ctx, process, client); err != nil {
		in.kill()
		return nil, err
	}
	return in, nil
}

// writeCertificate gives the server one that nobody else trusts, so that a Job needs no key of the cluster's.
func (j *job) writeCertificate() error {
	authority, err := pki.RenewAuthority(nil, nil, "job", time.Now())
	if err != nil {
		return err
	}
	bundle, _, err := authority.Renew(pki.Bundle{}, []string{"localhost"}, time.Now())
	if err != nil {
		return err
	}
	return j.server.WriteCertificate(mysqld.Certificate{
		Chain: string(bundle.Certificate), Key: string(bundle.Key), Authorities: string(bundle.Authorities) + j.authorities,
	})
}

// kill returns once the process has ended. It may have already.
func (in *instance) kill() {
	in.process.Kill()
	<-in.process.Done()
	in.client.Close()
}

// shutDown succeeds only if mysqld has ended cleanly.
func (in *instance) shutDown(ctx context.Context) error {
	// mysqld sleeps for two seconds if it finds any session as it shuts down.
	const sessionsEnd = 50 * time.Millisecond
	in.client.Close()
	time.Sleep(sessionsEnd)
	in.process.Terminate()
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	return in.process.Wait(ctx)
}

// do runs operations of the client in turn, each with a deadline.
func (in *instance) do(ctx context.Context, operations ...func(context.Context) error) error {
	for _, operation := range operations {
		bounded, cancel := context.WithTimeout(ctx, statementTimeout)
		err := operation(bounded)
		cancel()
		if err != nil {
			return in.explain(err)
		}
	}
	return nil
}

// explain adds mysqld's end to an error that may have come of it.
func (in *instance) explain(err error) error {
	if mysql.IsServerError(err) {
		return err
	}
	select {
	case <-in.process.Done():
		return errors.Wrapf(err, "mysqld ended (%s), perhaps for lack of memory or space; see the Job's log", in.process.Exit())
	case <-time.After(200 * time.Millisecond):
		return err
	}
}

// queryServer is do for an operation with an answer.
func queryServer[T any](ctx context.Context, in *instance, question func(context.Context) (T, error)) (answer T, err error) {
	err = in.do(ctx, func(ctx context.Context) (err error) {
		answer, err = question(ctx)
		return err
	})
	return answer, err
}

// requireExactly is what makes a restore exact: an applier can skip transactions with no error.
func (in *instance) requireExactly(ctx context.Context, expected gtid.Set) error {
	state, err := queryServer(ctx, in, in.client.State)
	// Although it is read-only, mysqld logs one of its own when it first opens a MEMORY table, to say that it is empty.
	held := state.Executed.WithoutServer(in.uuid)
	if err != nil || held.Equal(expected) {
		return err
	}
	return finalf("the data does not hold exactly the transactions that it should: it lacks [%.300s], and has [%.300s] beyond them",
		expected.Minus(held), held.Minus(expected))
}
