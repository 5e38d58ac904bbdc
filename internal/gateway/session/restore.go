package session

import (
	"fmt"
	"strconv"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/backend"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/state"
	"risso.dev/mysql-operator/internal/gateway/wire"
)

// errCannotRestore marks a failure that another attempt would meet again.
var errCannotRestore = errors.New("no server can be given this state")

// resume logs in to a member, and gives it the session's state. It sends nothing of the client's, so it may be repeated.
func (s *Session) resume(view *members.View, member *members.Member) error {
	err := member.Logins.Try(s.ctx, s.identity.login.User, s.identity.password, func() error {
		if err := s.attach(view, member); err != nil {
			return err
		}
		return s.logInAgain(s.server.Load().Conn)
	})
	if err == nil {
		err = s.restore()
	}
	if err != nil {
		if server := s.server.Load(); server != nil {
			server.ended.Store(true)
		}
		s.dropServer()
		return err
	}
	s.stopExpiry()
	s.moved = true
	s.host.Metrics.Moved()
	return nil
}

// logInAgain logs in as the client, with no schema.
func (s *Session) logInAgain(server *backend.Conn) error {
	login := s.serverLogin()
	login.Capabilities &^= wire.ConnectWithDB
	err := server.LogIn(login, s.identity.password, s.serverTLS())
	if errors.Is(err, backend.ErrNeedsMore) {
		return fmt.Errorf("%w: %w", errCannotRestore, err)
	}
	return err
}

func (s *Session) restore() error {
	script := script{server: s.server.Load().Conn}
	// A statement's names and literals are resolved when it is prepared. So each gets the settings of that time.
	for _, statement := range s.state.Statements.InOrder() {
		script.use(statement.Settings)
		script.prepare(statement)
	}
	script.use(s.state.Settings())
	script.exec(state.TrackEverything)
	script.add(wire.EncodeQuery(state.Select([]string{currentRole}, nil), script.server.Capabilities), func() error {
		rows, _, err := script.server.ReadRows()
		if len(rows) == 1 {
			s.state.ReadRole(rows[0][0])
		}
		return err
	})
	// This comes last because it leaves no warning.
	script.exec("SET SESSION last_insert_id = " + strconv.FormatUint(s.state.InsertID(), 10))
	script.collect()
	return script.err
}

// maxBatch is what the sockets' buffers surely hold. With more commands under way, both ends could block in a write.
const maxBatch = 32 << 10

// script sends commands in batches. After its first error it does nothing.
type script struct {
	server *backend.Conn
	// settings are those that the server has been given.
	settings *state.Settings
	replies  []func() error
	queued   int
	err      error
}

// add queues a command, with the function that reads its reply.
func (s *script) add(command []byte, read func() error) {
	if s.queued+len(command) > maxBatch {
		s.collect()
	}
	if s.err == nil {
		s.err = s.server.Command(command)
		s.replies, s.queued = append(s.replies, read), s.queued+len(command)
	}
}

func (s *script) collect() {
	for _, read := range s.replies {
		if s.err == nil {
			s.err = read()
		}
	}
	s.replies, s.queued = nil, 0
}

func (s *script) expectOK() error {
	_, err := s.server.ReadOK()
	return err
}

func (s *script) exec(sql string) { s.add(wire.EncodeQuery(sql, s.server.Capabilities), s.expectOK) }

func (s *script) use(settings *state.Settings) {
	if settings == s.settings {
		return
	}
	var schema string
	if s.settings != nil {
		schema = s.settings.Schema
	}
	switch {
	case settings.Schema == schema:
	case settings.Schema == "" && s.err == nil:
		s.err = errors.Wrap(errCannotRestore, "it has dropped the schema of a prepared statement")
	default:
		s.exec("SET SESSION character_set_client = utf8mb4") // that is how the trackers have reported the name
		s.add(append([]byte{wire.ComInitDB}, settings.Schema...), s.expectOK)
	}
	s.exec(settings.Assignment())
	s.settings = settings
}

// prepare lets a statement fail, as one does whose table is gone. A driver's cache may hold it and never use it again.
func (s *script) prepare(statement *state.Statement) {
	s.add(append([]byte{wire.ComPrepare}, statement.SQL()...), func() error {
		prepared, err := s.server.ReadPrepared()
		statement.ServerID = prepared.ID
		if refusal := (*wire.Error)(nil); errors.As(err, &refusal) {
			return nil
		}
		return err
	})
}
