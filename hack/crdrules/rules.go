package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/protocol"
)

// mistake is something in a spec that the first release's CRD admits, and that the operator refuses.
type mistake struct {
	field, message string
	// isMade is a CEL expression, in which $spec stands for the spec.
	isMade string
	// each lists the values of the variable k for which isMade is tried. It may be empty.
	each []string
}

// rules refuses the mistake in a new object, and in an edit that brings it.
//
// A plain rule would also refuse every write to a stored object that has the mistake, even to its status or its
// finalizers, because Kubernetes 1.29 does not ratchet. So there are two. The first holds only while the object has no
// status, which is only as it is created: a stored object gets a default one. The second names oldSelf, and so runs
// only on updates.
func (m mistake) rules() apiextensionsv1.ValidationRules {
	in := func(object string) string { return "(" + strings.ReplaceAll(m.isMade, "$spec", object+".spec") + ")" }
	forEach := func(test string) string {
		if len(m.each) == 0 {
			return test
		}
		return fmt.Sprintf("['%s'].all(k, %s)", strings.Join(m.each, "','"), test)
	}
	var rules apiextensionsv1.ValidationRules
	for _, rule := range []string{"has(self.status) || " + forEach("!"+in("self")), forEach("!" + in("self") + " || " + in("oldSelf"))} {
		rules = append(rules, apiextensionsv1.ValidationRule{Rule: rule, Message: m.message, FieldPath: ".spec." + m.field})
	}
	return rules
}

func mistakes() []mistake {
	withoutStorage := mistake{
		field: "backup.schedule", message: "no backup can be taken without spec.backup.storage. Set that, or remove the schedule",
		isMade: "$spec.?backup.?schedule.orValue('') != '' && !has($spec.backup.storage)",
	}
	return slices.Concat([]mistake{withoutStorage}, reservedKeys(), memoryInThousandths(), takenNames(), imageNames())
}

// reservedKeys can look only for given keys. The values of mysqlConf have no type, so CEL cannot read them, and sees
// the map only through dyn(). The operator refuses the other spellings, and the keys that depend on their value.
func reservedKeys() (all []mistake) {
	refused := mycnf.AlwaysRefused()
	for _, why := range slices.Sorted(maps.Keys(refused)) {
		var spellings []string
		for _, key := range refused[why] {
			spellings = append(spellings, slices.Compact([]string{key, strings.ReplaceAll(key, "_", "-")})...)
		}
		all = append(all, mistake{
			field: "mysqlOpts.mysqlConf", message: fmt.Sprintf("may not set %s, because %s. Remove the key", anyOf(refused[why]), why),
			isMade: "dyn($spec.mysqlOpts).?mysqlConf[?k].hasValue()", each: spellings,
		})
	}
	return all
}

// memoryInThousandths spares a long number, because that is how Kubernetes writes 1.2Gi.
// It tests for a string rather than call string(), whose cost the API server cannot bound here.
func memoryInThousandths() (all []mistake) {
	for _, field := range []string{"mysqlOpts.resources", "metricsOpts.resources", "haproxy.resources", "gateway.resources", "backup.resources"} {
		all = append(all, mistake{
			field: field, message: "a lower-case m is a thousandth of a byte. Write the memory's unit as Mi or Gi, as in 512Mi",
			isMade: "[dyn($spec).?" + strings.ReplaceAll(field, ".", ".?") + "[?k].?memory.orValue('')].all(q, type(q) in [string] && q.endsWith('m') && size(q) < 8)",
			each:   []string{"limits", "requests"},
		})
	}
	return all
}

// takenNames has only the names that people would choose. These lists have no limit, so each name costs much of the
// budget that Kubernetes gives to all of a CRD's rules.
func takenNames() []mistake {
	var variables []string
	for _, variable := range render.AgentEnv() {
		variables = append(variables, variable.Name)
	}
	named := func(list string, taken []string) mistake {
		path := "$spec.podPolicy." + list
		return mistake{
			field: "podPolicy." + list, message: "may not use the name " + anyOf(taken) + ", which the pods already have. Choose another",
			isMade: fmt.Sprintf("has($spec.podPolicy) && has(%[1]s) && %[1]s.exists(x, x.name == '%[2]s')", path, strings.Join(taken, "' || x.name == '")),
		}
	}
	labels := []string{names.ComponentLabel, protocol.LeaderSelectorKey, names.RevisionLabel}
	return []mistake{
		named("sidecars", []string{names.MysqlContainer}), named("volumes", []string{names.DataVolume}), named("env", variables),
		{
			field: "podPolicy.labels", message: "may not set " + anyOf(labels) + ", because the members are found by these",
			isMade: "$spec.?podPolicy.?labels[?k].hasValue()", each: labels,
		},
	}
}

func imageNames() (all []mistake) {
	for _, field := range []string{"imageRegistry", "mysqlOpts.image"} {
		all = append(all, mistake{
			field: field, message: "must have no scheme and no white space, as in mirror.example.com/library",
			isMade: fmt.Sprintf("has($spec.%[1]s) && $spec.%[1]s.matches('://|[[:space:]]')", field),
		})
	}
	return all
}

func anyOf(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
