package session

import (
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
)

func unanswered(err error) error {
	return &closure{metrics.ClosedUnanswered, "its server did not finish an answer: " + err.Error()}
}

func (s *Session) nextReply() (wire.Message, error) {
	message, err := s.server.Load().Next(s.client)
	if err != nil {
		return message, unanswered(err)
	}
	return message, nil
}

func (s *Session) forwardReply() error { return s.server.Load().Forward(s.client, wire.Edit{}) }

// relayReply passes on all the results of a command. It reports false if the last of them is an error.
func (s *Session) relayReply(c *command) (succeeded bool, err error) {
	for result := 0; ; result++ {
		end, err := s.relayResult(c)
		switch {
		case err != nil:
			return false, err
		case end.First == wire.HeaderError:
			if c.statement != nil && c.kind == wire.ComExecute {
				s.state.Statements.NoteCursor(c.statement, 0)
			}
			return false, s.relayError()
		case c.kind == wire.ComStatistics: // its reply is a bare line of text
			if err := s.forwardReply(); err != nil {
				return false, err
			}
			return true, s.client.Flush()
		}
		status, err := s.relayOK(c, result)
		if err != nil {
			return false, err
		}
		if !status.Has(wire.MoreResults) {
			s.state.End(c.effects)
			if c.statement != nil {
				s.state.Statements.NoteCursor(c.statement, status)
			}
			return true, s.client.Flush()
		}
	}
}

// relayResult passes on one result, up to the message that ends it. It returns that message unconsumed.
func (s *Session) relayResult(c *command) (wire.Message, error) {
	if c.kind == wire.ComFetch || c.kind == wire.ComFieldList {
		return s.relayRows()
	}
	first, err := s.nextReply()
	if err != nil || first.First == wire.HeaderOK || first.First == wire.HeaderError || first.EndsRows() || c.kind == wire.ComStatistics {
		return first, err
	}
	if err := s.forwardReply(); err != nil {
		return first, err
	}
	if first.First == wire.HeaderLocalFile {
		if err := s.relayFile(); err != nil {
			return first, err
		}
		return s.nextReply()
	}
	end, err := s.relayRows()
	server := s.server.Load()
	if err != nil || end.First == wire.HeaderError || server.Capabilities.Has(wire.DeprecateEOF) {
		return end, err
	}
	// In the classic protocol that was only the end of the columns. Rows follow, unless they wait in a cursor.
	payload, err := server.Peek(usualStart)
	if err != nil {
		return end, unanswered(err)
	}
	if ok, err := wire.ParseOK(payload, server.Capabilities); err != nil || c.kind == wire.ComExecute && ok.Status.Has(wire.CursorExists) {
		return end, err
	}
	if err := s.forwardReply(); err != nil {
		return end, err
	}
	return s.relayRows()
}

func (s *Session) relayRows() (wire.Message, error) {
	for {
		message, err := s.nextReply()
		if err != nil || message.EndsRows() || message.First == wire.HeaderError {
			return message, err
		}
		if err := s.forwardReply(); err != nil {
			return message, err
		}
	}
}

// relayFile passes on the file of LOAD DATA LOCAL, which ends with an empty message.
func (s *Session) relayFile() error {
	if err := s.client.Flush(); err != nil {
		return err
	}
	server := s.server.Load().Conn.Conn
	for {
		message, err := s.client.Next(server)
		if err == nil {
			err = s.client.Forward(server, wire.Edit{})
		}
		if err != nil {
			return err
		}
		if message.Length == 0 {
			return server.Flush()
		}
	}
}

// relayOK learns from an OK, and passes it on without the reports that only the gateway has asked for.
func (s *Session) relayOK(c *command, result int) (wire.Status, error) {
	server := s.server.Load()
	payload, err := server.Take(wire.MaxOutcomeSize)
	if err != nil {
		return 0, unanswered(err)
	}
	ok, err := wire.ParseOK(payload, server.Capabilities)
	if err != nil {
		return 0, err
	}
	s.state.Observe(ok, c.effects, result)
	tracks := s.identity.login.Capabilities.Has(wire.SessionTrack)
	return ok.Status, s.client.Queue(ok.Append(s.scratch[:0], func(change wire.Change) bool { return tracks && s.state.Trackers.Wants(change) }))
}

func (s *Session) relayError() error {
	s.state.Fail()
	if err := s.forwardReply(); err != nil {
		return err
	}
	return s.client.Flush()
}
