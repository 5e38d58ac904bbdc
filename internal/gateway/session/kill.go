package session

import (
	"fmt"
	"strconv"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/backend"
	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
)

// translateKill returns the command to send in place of a KILL that names an ID from a gateway's greeting, or nil.
//
// A driver cancels a statement by sending such a KILL on a new connection, which may reach another gateway and another
// member. The gateways share nothing. But each puts the ID among its connection's attributes, and any account can look
// up those of its own sessions. An ID that is not found goes to the server as it is, and names nobody there.
func (s *Session) translateKill(c *command) ([]byte, error) {
	kill := c.effects.Kill
	if kill == nil || kill.ID < lowestID || c.kind == wire.ComExecute {
		return nil, nil
	}
	server := s.server.Load()
	s.state.Overwrite(lexer.Diagnostics)
	statement, end, err := findKill(server.Conn, *kill)
	if refusal := (*wire.Error)(nil); errors.As(err, &refusal) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s.state.Observe(end, &lexer.Effects{}, 0)
	if statement != "" {
		return wire.EncodeQuery(statement, server.Capabilities), nil
	}
	if pin := s.state.Pin(); pin == protocol.PinNoTLS || pin == protocol.PinAuthPlugin {
		return nil, nil // The gateway has no password with which to ask the others.
	}
	for _, member := range s.host.Members.View().Online() {
		if member != server.link.Member && s.killOn(member, *kill) {
			return wire.EncodeQuery("DO 0", server.Capabilities), nil // Its OK has the session's own status.
		}
	}
	return nil, nil
}

// findKill returns the KILL in this server's terms, or nothing if the session is not there.
func findKill(server *backend.Conn, kill lexer.Kill) (statement string, end wire.OK, err error) {
	err = server.Query(fmt.Sprintf("SELECT CAST(PROCESSLIST_ID AS BINARY) FROM performance_schema.session_account_connect_attrs "+
		"WHERE ATTR_NAME = '%s' AND ATTR_VALUE = '%d' LIMIT 2", idAttribute, kill.ID))
	if err != nil {
		return "", end, err
	}
	rows, end, err := server.ReadRows()
	if err != nil || len(rows) != 1 {
		return "", end, err
	}
	id, err := strconv.ParseUint(rows[0][0], 10, 64)
	if kill.QueryOnly {
		return fmt.Sprintf("KILL QUERY %d", id), end, errors.WithStack(err)
	}
	return fmt.Sprintf("KILL CONNECTION %d", id), end, errors.WithStack(err)
}

// killOn reports whether the session was on another member, and has been killed there.
func (s *Session) killOn(member *members.Member, kill lexer.Kill) bool {
	server, err := backend.Dial(s.ctx, member.Server)
	if err != nil {
		return false
	}
	defer server.Quit()
	if s.logInAgain(server) != nil {
		return false
	}
	statement, _, err := findKill(server, kill)
	if err != nil || statement == "" || server.Query(statement) != nil {
		return false
	}
	_, err = server.ReadOK()
	return err == nil
}
