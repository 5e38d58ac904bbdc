package election

import (
	"fmt"
	"strings"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// waitf returns a Wait with a message. A message is shown after the member's name, so it need not name its subject.
func waitf(format string, args ...any) Wait { return Wait{Message: fmt.Sprintf(format, args...)} }

// needsAdministrator marks a Wait that will not end by itself.
func (w Wait) needsAdministrator(reason string) Wait {
	w.Reason = reason
	return w
}

// brief shortens a GTID set to what a message can carry.
func brief(set gtid.Set) string {
	const limit = 400
	text := set.String()
	if len(text) > limit {
		return text[:limit] + "…"
	}
	return text
}

// NameSessions names the first session, and counts the rest.
func NameSessions(sessions []protocol.Session) string {
	if len(sessions) == 1 {
		return sessions[0].String()
	}
	return fmt.Sprintf("%s and %d more", sessions[0], len(sessions)-1)
}

func nameTables(names []string) string {
	const most = 4
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
