package condition

import (
	"strings"

	"risso.dev/mysql-operator/internal/clip"
)

// Text from agents, Jobs and Kubernetes is clipped before it goes into a status.
const (
	// MaxMessageBytes limits a message.
	MaxMessageBytes = 2048
	maxWordBytes    = 64
)

// Message clips a whole message.
func Message(text string) string { return clip.Plain(text, MaxMessageBytes) }

// Word clips a value that should be one word, such as a version or a role.
func Word(text string) string { return clip.Plain(text, maxWordBytes) }

// LongSentence is like Sentence, for text that makes up nearly all of its message.
func LongSentence(text string) string {
	return strings.TrimRight(clip.Plain(text, MaxMessageBytes-2*maxWordBytes), ". \n")
}

// Sentence clips text that is quoted inside a message, and drops its full stop so that the message can add its own.
func Sentence(text string) string {
	return strings.TrimRight(clip.Plain(text, MaxMessageBytes/2), ". \n")
}
