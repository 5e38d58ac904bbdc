package session

import (
	"bytes"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
)

// prepare relays ComPrepare, and keeps the statement for a move.
func (s *Session) prepare(c *command) error {
	var sql []byte
	if c.whole {
		sql = bytes.Clone(c.start[1:])
	}
	if err := s.send(c); err != nil {
		return err
	}
	server := s.server.Load()
	message, err := s.nextReply()
	if err != nil {
		return err
	}
	if message.First == wire.HeaderError {
		if err := s.relayError(); err != nil {
			return err
		}
		return s.readStatus(false)
	}
	payload, err := server.Peek(usualStart)
	if err != nil {
		return unanswered(err)
	}
	prepared, err := wire.ParsePrepared(payload, server.Capabilities)
	if err != nil {
		return err
	}
	statement := c.statement
	statement.ServerID, statement.Parameters, statement.Settings = prepared.ID, prepared.Parameters, s.state.Settings()
	id, kept := s.state.Statements.Add(statement, sql)
	if !kept {
		s.state.PinFor(protocol.PinTooMuchState)
	}
	s.state.Prepared(prepared.Warnings)
	wire.SetStatementID(payload, id)
	for err = s.forwardReply(); err == nil && prepared.Following > 0; prepared.Following-- {
		if _, err = s.nextReply(); err == nil {
			err = s.forwardReply()
		}
	}
	if err != nil {
		return err
	}
	return s.client.Flush()
}

// translateStatement puts the server's ID into a command on a statement, and returns what else must change in it.
func (s *Session) translateStatement(c *command) (edit wire.Edit, err error) {
	switch c.kind {
	case wire.ComExecute, wire.ComFetch, wire.ComSendLongData, wire.ComResetStatement:
	default:
		if c.unread {
			edit = wire.Edit{Skip: len(c.start), Prefix: bytes.Clone(c.start), Watch: s.lexer.Read}
		}
		return edit, nil
	}
	statement := c.statement
	if statement == nil {
		wire.SetStatementID(c.start, 0) // The client's number could be that of another statement there.
		return edit, nil
	}
	if statement.ServerID == 0 {
		return edit, &closure{metrics.ClosedRestoreFailed, "it uses a statement that its new member could not prepare"}
	}
	if c.kind == wire.ComFetch && statement.CursorLost {
		return edit, &closure{metrics.ClosedResultLost, "it fetches from a cursor that stayed on its last member"}
	}
	wire.SetStatementID(c.start, statement.ServerID)
	switch {
	case c.binding.Types != nil:
		statement.Types = append(statement.Types[:0], c.binding.Types...)
		statement.Charset, statement.Bound = s.state.Dialect().Charset, true
	case c.binding.Flag > 0 && !statement.Bound && statement.Types != nil:
		// The client sent the types once, to an earlier server.
		if statement.Charset != s.state.Dialect().Charset {
			return edit, &closure{metrics.ClosedRestoreFailed, "it has changed its character set since it bound a statement's parameters"}
		}
		edit = c.binding.Bind(c.start, statement.Types)
		statement.Bound = true
	}
	return edit, nil
}

// closeStatement needs no server, since the command has no reply.
func (s *Session) closeStatement(c *command) error {
	id := wire.StatementID(c.start)
	statement, server := s.state.Statements.Get(id), s.server.Load()
	s.state.Statements.Remove(id)
	if server != nil && statement != nil && statement.ServerID != 0 {
		payload := [wire.StatementIDEnd]byte{wire.ComCloseStatement}
		wire.SetStatementID(payload[:], statement.ServerID)
		server.StartCommand()
		_ = server.Say(payload[:]) // If the server is gone, so is the statement.
	}
	return s.client.Discard()
}
