// Package storage keeps objects, such as the parts of a backup, behind one interface: [Store]. [Open] returns the
// store for a protocol.Location.
//
// Each kind of store has its own prefix of file names:
//
//	directory*.go  a directory, usually a mounted volume
//	s3*.go         a bucket on Amazon S3 or a compatible server
//
// The other files are shared. store.go has the interface and the rules for keys, credentials.go reads a storage's
// Secret, and watchdog.go ends HTTP calls that make no progress.
//
// To add a kind, give protocol.Location a field for it, implement [Store] in files with a new prefix, and add a case
// to [Open]. Add it to OnEachStore in test/s3server too, which runs the tests that every store must pass.
package storage
