package storage

import "risso.dev/mysql-operator/internal/protocol"

// Open returns the store at a location. It does not contact a server.
func Open(location protocol.Location, credentials Credentials) (Store, error) {
	if location.S3 != nil {
		return NewS3(*location.S3, credentials)
	}
	return NewDirectory(protocol.StorageDir), nil
}
