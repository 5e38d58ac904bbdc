package session

import (
	"bytes"
	"io"
	"time"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/state"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
)

// usualStart is how much of a command is read before any of it is sent. The rest is streamed.
const usualStart = 16 << 10

// command is the one that the client has begun to send.
type command struct {
	kind byte
	// start is its first bytes, and whole is true if there are no more.
	start []byte
	whole bool
	// effects are those of running it. While unread is set, the lexer has yet to see the rest of its SQL.
	effects *lexer.Effects
	unread  bool
	// statement is the prepared statement that it names, if that exists.
	statement *state.Statement
	binding   wire.Binding
}

// serveCommand waits for one command, and answers it.
func (s *Session) serveCommand() error {
	if err := s.client.Await(); err != nil {
		return err
	}
	message, err := s.client.Next(nil)
	if err != nil {
		return err
	}
	size := usualStart
	if message.First == wire.ComPrepare {
		size = 1 + state.MaxStatementSize
	}
	start, err := s.client.Peek(size)
	if err != nil {
		return err
	}
	return s.locked(func() error { return s.handle(message, start) })
}

func (s *Session) handle(message wire.Message, start []byte) error {
	if message.Sequence != 0 {
		return s.refuse(gatewayError(errPacketsOutOfOrder, connectionError, "Got packets out of order"))
	}
	s.effects = lexer.Effects{}
	c := command{kind: message.First, start: start, whole: len(start) == message.Length, effects: &s.effects}
	switch c.kind {
	case wire.ComQuit:
		return io.EOF
	case wire.ComCloseStatement:
		return s.closeStatement(&c)
	}
	if err := s.inspect(&c); err != nil {
		return err
	}
	reads := c.effects.Reads
	if c.kind == wire.ComPrepare {
		reads = c.statement.Effects.Reads // Its execution follows at once.
	}
	if err := s.awaitServer(reads); err != nil {
		return err
	}
	s.betweenCommands = false
	err := s.run(&c)
	s.betweenCommands = err == nil
	s.awaitsReply.Store(false)
	s.lastActive = time.Now()
	if server := s.server.Load(); server != nil {
		server.Release()
		if c.kind == wire.ComQuery || c.kind == wire.ComExecute {
			server.link.NoteUse()
		}
	}
	s.showPin()
	return err
}

// inspect works out what a command is about.
func (s *Session) inspect(c *command) error {
	capabilities := s.identity.login.Capabilities
	switch c.kind {
	case wire.ComQuery:
		var offset int
		understood, err := s.parseStart(c, func() (err error) {
			offset, err = wire.QueryOffset(c.start, capabilities)
			return err
		})
		if understood {
			s.lex(c, c.start[offset:])
		}
		return err
	case wire.ComPrepare:
		s.lex(c, c.start[1:])
		c.statement = &state.Statement{Effects: s.effects}
		s.effects, c.unread = lexer.Effects{}, false
	case wire.ComExecute:
		if c.statement = s.state.Statements.Get(wire.StatementID(c.start)); c.statement == nil {
			return nil
		}
		c.effects = &c.statement.Effects
		_, err := s.parseStart(c, func() (err error) {
			c.binding, err = wire.ParseBinding(c.start, c.statement.Parameters, capabilities)
			return err
		})
		return err
	case wire.ComFetch, wire.ComSendLongData, wire.ComResetStatement:
		c.statement = s.state.Statements.Get(wire.StatementID(c.start))
	case wire.ComInitDB:
		s.effects = lexer.OfSetting()
	case wire.ComProcessKill:
		s.effects.Kill = &lexer.Kill{ID: wire.StatementID(c.start)}
	}
	return nil
}

// parseStart runs parse, on more of the command if need be. If the command still makes no sense, the server will say
// so, or else the gateway has lost track.
func (s *Session) parseStart(c *command, parse func() error) (understood bool, err error) {
	if parse() == nil {
		return true, nil
	}
	if !c.whole {
		if c.start, err = s.client.Peek(wire.MaxParametersSize); err != nil {
			return false, err
		}
		if parse() == nil {
			return true, nil
		}
	}
	s.state.PinFor(protocol.PinUnknownState)
	return false, nil
}

func (s *Session) lex(c *command, sql []byte) {
	s.lexer.Reset(s.state.Dialect())
	s.lexer.Read(sql)
	if c.unread = !c.whole; c.whole {
		s.effects = s.lexer.End()
	}
}

// run sends a command to the server that the session has now, and relays the reply.
func (s *Session) run(c *command) error {
	if err := s.catchUp(c); err != nil {
		return err
	}
	switch c.kind {
	case wire.ComChangeUser:
		return s.changeUser()
	case wire.ComBinlogDump, wire.ComBinlogDumpGTID, wire.ComClone:
		if err := s.send(c); err != nil {
			return err
		}
		return s.relayBytes(protocol.PinReplication)
	case wire.ComPrepare:
		return s.prepare(c)
	}
	// Sending makes c.start invalid.
	turnsOnMultiStatements := c.kind == wire.ComSetOption && bytes.HasPrefix(c.start[1:], []byte{0})
	if err := s.send(c); err != nil {
		return err
	}
	if c.kind == wire.ComSendLongData {
		if c.statement != nil {
			s.state.Statements.NoteLongData(c.statement)
		}
		return nil
	}
	succeeded, err := s.relayReply(c)
	switch {
	case err != nil:
		return err
	case !succeeded:
		return s.readStatus(c.effects.Calls)
	case c.kind == wire.ComResetConnection:
		s.state.Reset()
		return s.startFollowing()
	case c.kind == wire.ComSetOption:
		s.identity.login.Capabilities &^= wire.MultiStatements
		if turnsOnMultiStatements {
			s.identity.login.Capabilities |= wire.MultiStatements
		}
	}
	return s.tidyUp()
}

// send forwards the command, in the server's terms.
func (s *Session) send(c *command) error {
	server := s.server.Load()
	translated, err := s.translateKill(c)
	if err != nil {
		return err
	}
	edit, err := s.translateStatement(c)
	if err != nil {
		return err
	}
	server.StartCommand()
	if translated != nil {
		if err = s.client.Discard(); err == nil {
			err = server.Queue(translated)
		}
	} else {
		err = s.client.Forward(server.Conn.Conn, edit)
	}
	if err != nil {
		return err
	}
	if c.unread {
		s.effects = s.lexer.End()
	}
	// The command's last byte is still here, so nothing has run.
	if s.state.Lost(c.effects.Reads) != 0 {
		return &closure{metrics.ClosedResultLost, "it asks for warnings, a row count or an insert ID that stayed on its last member"}
	}
	if c.kind == wire.ComQuery || c.kind == wire.ComExecute {
		s.state.Begin(c.effects)
		s.noteCall(c.effects.Calls)
	}
	if err := server.Flush(); err != nil {
		return unanswered(err)
	}
	s.awaitsReply.Store(true)
	if s.ctx.Err() != nil && c.kind != wire.ComSendLongData {
		s.clientHungUp()
	}
	return nil
}

func (s *Session) noteCall(calls bool) {
	if s.called && !calls {
		_, audited := s.server.Load().link.Hidden()
		calls = !audited
	}
	s.called = calls
}
