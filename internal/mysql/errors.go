package mysql

import (
	"strings"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"
)

// The MySQL error numbers that this package acts on.
const (
	errKeyNotFound      = 1032
	errUnknownDatabase  = 1049
	errShuttingDown     = 1053
	errUnknownColumn    = 1054
	errDuplicateKey     = 1062
	errSyntax           = 1064
	errNoSuchThread     = 1094
	errTableFull        = 1114
	errNoSuchTable      = 1146
	errPacketTooLarge   = 1153
	errLockTimeout      = 1205
	errDeadlock         = 1213
	errWrongType        = 1232
	errReadOnlyVariable = 1238
	errReadOnly         = 1290
	errUnknownTimeZone  = 1298
	errInterrupted      = 1317
	errBadString        = 1366
	errInTransaction    = 1568
	errSignal           = 1644
	errCoordinatorEnded = 1756
	errMixedEngines     = 1785
	errPasswordTooWeak  = 1819
	errSourceMetadata   = 1871
	errApplierMetadata  = 1872
	errAccountCacheLock = 3547
	errTooManyClones    = 3634
	errPasswordReused   = 3638
	errRestartFailed    = 3707
	errCloneDonor       = 3862
	errCloneDiskSpace   = 3873
	errSourceRefused    = 13114
	errRelayLogRead     = 13121
)

// errorNumber returns MySQL's number for an error, or zero if the error did not come from the server.
func errorNumber(err error) uint16 {
	var serverErr *driver.MySQLError
	if errors.As(err, &serverErr) {
		return serverErr.Number
	}
	return 0
}

// IsServerError reports whether the server itself returned this error. After any other error, such as a timeout, the
// statement may still take effect.
func IsServerError(err error) bool { return errorNumber(err) != 0 }

// Locked reports whether a statement gave up waiting for another session's lock.
func Locked(err error) bool {
	return errorNumber(err) == errLockTimeout || errorNumber(err) == errDeadlock || errorNumber(err) == errAccountCacheLock
}

// PasswordRefused reports whether a statement failed because the server's password policy rejects the password.
func PasswordRefused(err error) bool {
	return errorNumber(err) == errPasswordTooWeak || errorNumber(err) == errPasswordReused
}

// ChannelDamaged reports whether a statement failed because mysqld could not open the replication channel when it
// started. That happens if mysqld was killed while it removed relay logs, because it removes the files first and
// updates their index last.
func ChannelDamaged(err error) bool {
	return errorNumber(err) == errSourceMetadata || errorNumber(err) == errApplierMetadata
}

// OutOfSpace reports whether the server says that a disk is full.
func OutOfSpace(err error) bool {
	return IsServerError(err) && (errorNumber(err) == errCloneDiskSpace || strings.Contains(err.Error(), "No space left on device"))
}
