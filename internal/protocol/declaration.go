package protocol

// Declaration is the users and the databases that a leader keeps in place. It holds passwords.
type Declaration struct {
	Users     []User     `json:"users"`
	Databases []Database `json:"databases,omitempty"`
}

// Entry is what users and databases have in common.
type Entry struct {
	// Revision changes with anything else in the entry. It says nothing of a password.
	Revision string `json:"revision"`
	Name     string `json:"name"`
	// Drop asks for it to be removed, once.
	Drop bool `json:"drop,omitempty"`
}

// User is all the accounts of one name.
type User struct {
	Entry
	// Hosts are in lower case.
	Hosts          []string     `json:"hosts,omitempty"`
	Password       string       `json:"password,omitempty"`
	Permissions    []Permission `json:"permissions,omitempty"`
	GrantOption    bool         `json:"grantOption,omitempty"`
	RequireTLS     bool         `json:"requireTLS,omitempty"`
	MaxConnections int          `json:"maxConnections,omitempty"`
}

// Permission gives privileges on tables. With no tables it is for the database, and with no database for the server.
type Permission struct {
	Database   string   `json:"database,omitempty"`
	Tables     []string `json:"tables,omitempty"`
	Privileges []string `json:"privileges"`
}

// Database is one database. Its character set and collation are in lower case.
type Database struct {
	Entry
	CharacterSet string `json:"characterSet,omitempty"`
	Collation    string `json:"collation,omitempty"`
}

// Declared is a leader's answer to a Declaration.
type Declared struct {
	// Applied lists the revisions that MySQL now matches.
	Applied []string `json:"applied,omitempty"`
	// Failures has the first few of the others.
	Failures []Failure `json:"failures,omitempty"`
}

// Failure says why MySQL does not match an entry.
type Failure struct {
	Revision string `json:"revision"`
	Message  string `json:"message"`
	// Refused is true if trying again is unlikely to help.
	Refused bool `json:"refused,omitempty"`
}
