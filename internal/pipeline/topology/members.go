package topology

import "slices"

// Members is a list of members, in the order of their ordinals.
type Members []Member

// Filter returns the members that pass every test.
func (ms Members) Filter(tests ...func(Member) bool) Members {
	for _, test := range tests {
		ms = slices.DeleteFunc(slices.Clone(ms), Not(test))
	}
	return ms
}

// Find returns the first member that passes every test.
func (ms Members) Find(tests ...func(Member) bool) (Member, bool) {
	if found := ms.Filter(tests...); len(found) > 0 {
		return found[0], true
	}
	return Member{}, false
}

// Any reports whether some member passes every test.
func (ms Members) Any(tests ...func(Member) bool) bool { return len(ms.Filter(tests...)) > 0 }

// Names returns the members' names, which are their pods' names.
func (ms Members) Names() []string {
	list := make([]string, len(ms))
	for i, m := range ms {
		list[i] = m.Name
	}
	return list
}

// Not negates a test.
func Not(test func(Member) bool) func(Member) bool { return func(m Member) bool { return !test(m) } }
