package mysql

import (
	"context"
	"regexp"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

// ShowSign tells the standbys of a read-only leader where it stands.
func (l *Leader) ShowSign(ctx context.Context, sign protocol.Sign) error {
	text, err := protocol.Encode(sign)
	if err != nil {
		return err
	}
	return l.conn.exec(ctx, "SET GLOBAL init_replica = ?", protocol.SignPrefix+text+protocol.SignSuffix)
}

// RemoveSign must come before a server that has shown a sign takes any other part.
func (l *Leader) RemoveSign(ctx context.Context) error {
	return l.conn.exec(ctx, "SET GLOBAL init_replica = ''")
}

// claimID keeps a claim from putting anything but a name into the sign, which is a statement.
var claimID = regexp.MustCompile(`^[-0-9a-f]{36}$`)

// Claims returns the standbys' requests for the right to write, oldest first. Only a session that may read the binlog can
// make one.
func (l *Leader) Claims(ctx context.Context) ([]protocol.Claim, error) {
	const maxNameBytes = 128
	texts, err := query(ctx, l.conn.local, func(text *string) []any { return []any{text} },
		`SELECT STRAIGHT_JOIN IFNULL(LEFT(VARIABLE_VALUE, 16384), '') FROM performance_schema.threads
		JOIN performance_schema.user_variables_by_thread USING (THREAD_ID)
		WHERE PROCESSLIST_COMMAND LIKE 'Binlog Dump%' AND VARIABLE_NAME = ? ORDER BY THREAD_ID`, protocol.ClaimVariable)
	var claims []protocol.Claim
	for _, text := range texts {
		if claim, err := protocol.Decode[protocol.Claim](text); err == nil && claimID.MatchString(claim.ID) {
			claim.Cluster = clip.Plain(claim.Cluster, maxNameBytes)
			claims = append(claims, claim)
		}
	}
	return slices.Clip(claims), errors.Wrap(err, "looking for the standbys' claims")
}
