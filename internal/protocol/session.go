package protocol

import "fmt"

// Session is a client's connection to mysqld.
type Session struct {
	// ID is what KILL takes.
	ID uint64
	// Host is the client's address, without its port.
	User, Host string
}

func (s Session) String() string { return fmt.Sprintf("session %d (%s from %s)", s.ID, s.User, s.Host) }
