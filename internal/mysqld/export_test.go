package mysqld

var Help = Server.help

// MaxSavedBytes may be lowered by a test that does not run in parallel.
var MaxSavedBytes = &maxSavedBytes
