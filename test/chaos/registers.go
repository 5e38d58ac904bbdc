package chaos

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/pkg/errors"
)

// checkTime bounds the search through one register's history.
const checkTime = time.Minute

// access is one read or write of a register, which starts at zero. A read that failed is not recorded.
type access struct {
	register int
	write    bool
	value    int64
	// failed marks a write that ended in an error. It may take effect at any later time, or never.
	failed     bool
	member     string
	start, end time.Time
}

func (a access) String() string {
	verb := "read"
	if a.failed {
		verb = "may have written"
	} else if a.write {
		verb = "wrote"
	}
	return fmt.Sprintf("%s to %s: %s %d on %s", clock(a.start), clock(a.end), verb, a.value, a.member)
}

func clock(moment time.Time) string { return moment.UTC().Format("15:04:05.000") }

// checkLinearizable returns an error unless the accesses to each register fit one order that respects real time.
// It leaves out the reads from a member whose agent was frozen, since nothing could have closed that server.
func checkLinearizable(history []access, faults []injection) error {
	byRegister := map[int][]access{}
	for _, a := range history {
		exempt := !a.write && slices.ContainsFunc(faults, func(f injection) bool { return f.name == agentFrozen && f.hit(a.member, a.start, a.end) })
		if !exempt {
			byRegister[a.register] = append(byRegister[a.register], a)
		}
	}
	for register, accesses := range byRegister {
		if err := checkRegister(withoutUnseenFailures(accesses)); err != nil {
			return errors.Wrapf(err, "register %d", register)
		}
	}
	return nil
}

// withoutUnseenFailures keeps the search small, and does not change the result: a failed write that no read can have seen
// might as well come last.
func withoutUnseenFailures(accesses []access) []access {
	lastRead := map[int64]time.Time{}
	for _, a := range accesses {
		if !a.write && a.end.After(lastRead[a.value]) {
			lastRead[a.value] = a.end
		}
	}
	return slices.DeleteFunc(accesses, func(a access) bool { return a.failed && lastRead[a.value].Before(a.start) })
}

var registerModel = porcupine.Model{
	Init: func() any { return int64(0) },
	Step: func(state, input, _ any) (bool, any) {
		a := input.(access)
		return a.write || a.value == state, a.value
	},
}

func checkRegister(accesses []access) error {
	slices.SortFunc(accesses, func(a, b access) int { return a.end.Compare(b.end) })
	operations := make([]porcupine.Operation, len(accesses))
	for i, a := range accesses {
		// Differences use the monotonic clock.
		operations[i] = porcupine.Operation{Input: a, Call: int64(a.start.Sub(accesses[0].start)), Return: int64(a.end.Sub(accesses[0].start))}
		if a.failed {
			operations[i].Return = math.MaxInt64
		}
	}
	switch result, info := porcupine.CheckOperationsVerbose(registerModel, operations, checkTime); result {
	case porcupine.Ok:
		return nil
	case porcupine.Illegal:
		return errors.Errorf("its history is NOT LINEARIZABLE:\n%s", aroundFirstMisfit(accesses, info))
	default:
		return errors.Errorf("its %d accesses could not be checked in %s", len(accesses), checkTime)
	}
}

// aroundFirstMisfit lists the accesses near the first that the longest valid order leaves out.
func aroundFirstMisfit(accesses []access, info porcupine.LinearizationInfo) string {
	const before, after = 8, 4
	var longest []int
	for _, order := range info.PartialLinearizations()[0] {
		if len(order) > len(longest) {
			longest = order
		}
	}
	var lines []string
	misfit := -1
	for i, a := range accesses {
		lines = append(lines, a.String())
		if misfit < 0 && !a.failed && !slices.Contains(longest, i) {
			misfit, lines[i] = i, lines[i]+"  <- fits nowhere"
		}
	}
	return strings.Join(lines[max(misfit-before, 0):min(misfit+after, len(lines))], "\n")
}
