package mysqlcluster

import (
	"fmt"
	"regexp"
	"strings"

	"risso.dev/mysql-operator/internal/clip"
)

// The reasons of the Stalled condition that other packages give. The rest come from this one and from the agents.
const (
	ReasonInvalidSpec   = "InvalidSpec"
	ReasonInvalidSecret = "InvalidSecret"
	ReasonNameTaken     = "NameTaken"
	ReasonObjectRefused = "ObjectRefused"
	// ReasonResizeFailed is also what the CRD looks for before it lets a size be lowered.
	ReasonResizeFailed = "ResizeFailed"
)

// Stall is an error that only a person can mend. Its message says how.
type Stall struct {
	Reason  string
	Message string
}

// Stallf returns a Stall with a formatted message.
func Stallf(reason, format string, args ...any) *Stall {
	return &Stall{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (s *Stall) Error() string { return s.Message }

const maxMessageBytes = 2048

var reasonPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,63}$`)

// validReason keeps an agent's reason from making the API server refuse the whole status.
func validReason(reason string) string {
	if reasonPattern.MatchString(reason) {
		return reason
	}
	return "MemberProblem"
}

// sentence makes someone else's text fit in front of a full stop.
func sentence(text string) string {
	return strings.TrimRight(clip.Plain(text, maxMessageBytes/2), ". \n")
}
