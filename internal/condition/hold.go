package condition

import (
	"fmt"
	"time"
)

// Hold says why something may not go ahead yet. The zero Hold lets it go ahead.
type Hold struct {
	// Awaited names what it is waiting for, as the end of "waiting for …". At most one of Awaited and Blocked is set.
	Awaited string
	// Blocked is set if waiting will not help, and an administrator has to act.
	Blocked *Cause
	// Recheck is when the hold may change although no object does, or zero.
	Recheck time.Time
}

// Holds reports whether anything is awaited or blocked.
func (h Hold) Holds() bool { return h.Awaited != "" || h.Blocked != nil }

// Await returns a Hold that passes by itself.
func Await(format string, args ...any) Hold { return Hold{Awaited: fmt.Sprintf(format, args...)} }

// Block returns a Hold that needs an administrator.
func Block(reason, format string, args ...any) Hold {
	return Hold{Blocked: Causef(reason, format, args...)}
}
