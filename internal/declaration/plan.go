package declaration

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/protocol"
)

// Cluster is what the plan needs to know of the items' cluster.
type Cluster struct {
	Name string
	// UID is empty if the cluster does not exist, or is being deleted.
	UID    string
	Paused bool
	// Leader names the leader's pod. It is empty while no leader serves.
	Leader string
	// LeaderReport is the leader's report of which revisions it has applied, and which have failed.
	LeaderReport protocol.Declared
	// Unlogged holds the other members' reports, by name, while the cluster is read-only and each keeps its own accounts.
	Unlogged map[string]protocol.Declared
	// AccountOptions is true if every member's agent has that feature.
	AccountOptions bool
}

// Plan must be carried out in this order: add finalizers, store the text, remove finalizers, store the statuses.
//
// In this order nothing is in MySQL without a finalizer, and no drop stays in the text after its object has gone. Say
// that a MysqlUser with the policy Delete is deleted. The first plan keeps its finalizer, and puts a drop in the
// text. Once the leader reports that drop as applied, the next plan takes it out of the text, and then removes the
// finalizer.
type Plan struct {
	// Text is the encoded protocol.Declaration, or empty if there is nothing to declare. Do not store it while the
	// cluster is paused.
	Text  string
	Steps []Step
}

// Step is what becomes of one item.
type Step struct {
	*Item
	// WantsFinalizer is true if the object must have the finalizer.
	WantsFinalizer bool
	// Notices must be recorded as Events of the object before its status is stored.
	Notices []protocol.Notice
	outcome outcome
}

// planner builds a declaration, and counts its bytes.
type planner struct {
	Cluster
	declaration protocol.Declaration
	bytes       int
}

// NewPlan decides what becomes of every item of a cluster. The items must be in the order that Items returned, so
// that those already in MySQL get room in the declaration first.
func NewPlan(cluster Cluster, items []*Item) (plan Plan, err error) {
	p := &planner{Cluster: cluster}
	for _, item := range items {
		step := Step{Item: item, Notices: unseenRevocations(item, cluster.LeaderReport)}
		step.WantsFinalizer, step.outcome = p.decide(item)
		plan.Steps = append(plan.Steps, step)
	}
	if p.bytes == 0 {
		return plan, nil
	}
	// Sort the users, so that adding a finalizer does not change the text. The databases keep the items' order,
	// oldest first.
	slices.SortFunc(p.declaration.Users, func(a, b protocol.User) int { return strings.Compare(a.Revision, b.Revision) })
	plan.Text, err = protocol.Encode(p.declaration)
	return plan, err
}

// decide adds the item to the declaration if it belongs there. It returns whether the object must have the finalizer,
// and what its status is to say.
func (p *planner) decide(item *Item) (finalizer bool, result outcome) {
	switch {
	case p.UID == "":
		return false, waiting("ClusterNotFound", "waiting for the cluster %s to exist in this namespace", p.Name)
	case item.deleted() && !item.hasFinalizer():
		return false, outcome{}
	case p.Paused && item.GetGeneration() == item.Status.ObservedGeneration && item.Status.Revision != "":
		return item.hasFinalizer(), outcome{}
	case p.Paused:
		return item.hasFinalizer(), waiting("Paused", "waiting for the cluster %s to be resumed", p.Name)
	case item.deleted():
		return p.drop(item)
	case item.managedBy != "":
		return false, stalled("NameTaken", "%s manages %q already. Delete one of them", item.managedBy, item.name)
	case item.User != nil && !item.Secret.exists():
		return item.hasFinalizer(), stalled(item.Secret.Reason, "%s", item.Secret.Problem)
	}
	entry := item.entry(p.UID)
	problem := p.add(item, entry)
	if problem != nil {
		return item.hasFinalizer(), *problem
	}
	if item.Secret.Problem != "" {
		return true, stalled(item.Secret.Reason, "%s", item.Secret.Problem)
	}
	return true, p.progress(item, entry.Revision)
}

// drop is decide for an object that is being deleted.
func (p *planner) drop(item *Item) (finalizer bool, result outcome) {
	entry := item.entry(p.UID)
	// No binlog would bring the drop to a member that is away.
	behind := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Unlogged)), func(member string) bool { return slices.Contains(p.Unlogged[member].Applied, entry.Revision) })
	dropped := slices.Contains(p.LeaderReport.Applied, entry.Revision)
	if !item.WouldDrop() || dropped && len(behind) == 0 {
		return false, outcome{}
	}
	problem := p.add(item, entry)
	if problem != nil {
		return true, *problem
	}
	if result = p.progress(item, entry.Revision); dropped {
		result = waiting("Applying", "waiting for %s", strings.Join(behind, ", "))
	}
	if result.reason != "" {
		result.message = "it is to be dropped: " + result.message + ". To keep it instead, set spec.deletionPolicy to Retain"
	}
	return true, result
}

// add puts the item in the declaration, and returns nil. If it cannot, it returns the outcome that says why.
func (p *planner) add(item *Item, entry protocol.Entry) *outcome {
	if item.Database != nil {
		return addIfRoom(p, &p.declaration.Databases, databaseOf(entry, item.Database.Spec))
	}
	user, err := userOf(entry, item.User, item.Secret)
	switch {
	case err != nil:
		return new(stalled("InvalidSpec", "%v. The account stays as it is", err))
	case !user.NeedsAccountOptions() || p.AccountOptions:
		return addIfRoom(p, &p.declaration.Users, user)
	case p.Leader == "":
		return new(p.noLeader())
	}
	return new(stalled("AgentTooOld", "some members run an agent that predates a password hash, a plugin, roles and a lock. "+
		"Run kubectl mysql restart %s to give them the operator's own. Until then the account stays as it is", p.Name))
}

func addIfRoom[E protocol.User | protocol.Database](p *planner, entries *[]E, entry E) *outcome {
	const room = protocol.MaxMessageBytes - 1<<10
	text, _ := json.Marshal(entry) // These types always encode.
	if p.bytes+len(text)+1 > room {
		return new(stalled("TooMany", "the users and databases of the cluster %s take more than %d KiB. Delete some, or list fewer tables", p.Name, room>>10))
	}
	*entries, p.bytes = append(*entries, entry), p.bytes+len(text)+1
	return nil
}

// progress returns the outcome for a declared item, from the leader's report. If the present leader has not reported
// on this revision but an earlier one has, the status stays as it is, so that a failover does not make it flap.
func (p *planner) progress(item *Item, revision string) outcome {
	if slices.Contains(p.LeaderReport.Applied, revision) {
		return outcome{ready: true, reason: "Applied", message: fmt.Sprintf("MySQL has %q as it is declared", item.name), revision: revision}
	}
	for _, failure := range p.LeaderReport.Failures {
		if failure.Revision == revision && failure.Refused {
			return outcome{stalled: true, reason: "Refused", message: "MySQL refuses it: " + failure.Message, revision: revision}
		} else if failure.Revision == revision {
			return outcome{reason: "Waiting", message: failure.Message, revision: revision}
		}
	}
	switch {
	case item.Status.Revision == revision:
		return outcome{}
	case p.Leader == "":
		return p.noLeader()
	}
	return waiting("Applying", "waiting for the leader %s", p.Leader)
}

func (p *planner) noLeader() outcome {
	return waiting("NoLeader", "waiting for the cluster %s to have a leader", p.Name)
}
