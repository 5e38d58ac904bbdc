package instance

import (
	"context"

	"risso.dev/mysql-operator/internal/protocol"
)

// A server has at most one role: it has voted, it follows, or it leads. Taking one ends the others in the same step, so
// no peer ever sees two. For example, a member votes in term 5 with transactions 1-100, and then follows the winner.
// It may receive 101 from then on, so its vote is withdrawn before its receiver starts.

// BecomeFenced records that the server receives nothing, and stands by this vote.
func (in *Instance) BecomeFenced(vote protocol.Vote) {
	in.become(&vote, nil, nil)
	in.View.HeldAtVote = vote.Held
}

// BecomeFollower records that the server may receive from a leader.
func (in *Instance) BecomeFollower(following protocol.Following) { in.become(nil, &following, nil) }

// BecomeLeader records that the server has been promoted. The context that it returns ends when the server stops leading.
func (in *Instance) BecomeLeader(leading protocol.Leading) context.Context {
	in.become(nil, nil, &leading)
	ctx, end := context.WithCancel(in.ctx)
	in.endTerm = end
	return ctx
}

func (in *Instance) become(vote *protocol.Vote, following *protocol.Following, leading *protocol.Leading) {
	in.View.Vote, in.View.Following, in.View.Leading, in.View.Draining = vote, following, leading, false
	in.ResetBarrier()
	in.EndTerm()
}

// EndTerm cancels the tasks that run under BecomeLeader's context, and clears what they have put into the view.
func (in *Instance) EndTerm() {
	if in.endTerm != nil {
		in.endTerm()
		in.endTerm = nil
	}
	view := &in.View
	view.Covering, view.Comparing, view.AccountsLogged, view.Claims = false, false, false, nil
	view.Unlogged, view.OutsideReplicas, view.CredentialError = nil, nil, ""
}

// ChangeLeading replaces View.Leading with a changed copy.
func (in *Instance) ChangeLeading(change func(*protocol.Leading)) {
	leading := *in.View.Leading
	change(&leading)
	in.View.Leading = &leading
}
