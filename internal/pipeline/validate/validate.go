// Package validate applies the rules for a spec that the CRD cannot express. A rule that refuses what an earlier
// release accepted goes in newerRules, in objection.go.
package validate

import (
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/topology"
)

// Result is a spec that has been checked. While it is invalid, the pods and my.cnf stay as they are. Scaling, cordons
// and requests still take effect.
type Result struct {
	// Config holds the spec's option files. It is zero if Invalid is set.
	Config render.Config
	// PoolConfigs holds those of each pool of read replicas, by its name.
	PoolConfigs map[string]render.Config
	// SourceInvalid is true if spec.replicateFrom is among what is wrong, so that the agents must not be given it.
	SourceInvalid bool
	// NamesNewZone is true if the spec gives default_time_zone the name of a zone, and the members do not have that yet.
	NamesNewZone bool
	// Invalid lists everything that is wrong. It is nil if nothing is.
	Invalid *condition.Cause
	// Tolerated describes the values that would be refused, if the cluster did not already have them.
	Tolerated []string

	review v1alpha1.SpecReview
}

// Valid reports whether pods may be made from the spec.
func (r Result) Valid() bool { return r.Invalid == nil }

// Err returns Invalid as an error, or nil.
func (r Result) Err() error {
	if r.Valid() {
		return nil
	}
	return r.Invalid
}

// Spec checks the cluster's spec, and renders its option files.
func Spec(cluster *observed.Cluster, top *topology.Topology) Result {
	if top.AppliedErr != nil {
		// Going on as if there were no annotation could restart every pod, and would forget a canary.
		return Result{Invalid: condition.Causef("TemplateUnreadable", "the annotation %s on the StatefulSet %s cannot be read: %v. If a newer release "+
			"wrote it, upgrade the operator. Otherwise remove the annotation, which may restart the pods one at a time. Until then the pods and my.cnf stay as they are.",
			applied.Annotation, cluster.Names().Base(), top.AppliedErr)}
	}
	config, err := render.OptionFiles(cluster)
	errs := []error{err, checkImages(cluster, top), checkPodPolicy(cluster.Spec.PodPolicy), checkExporter(cluster.Spec), checkTrackedSidecars(cluster.Spec, top)}
	if err == nil {
		errs = append(errs, checkFixedSettings(cluster, config))
	}
	sourceErr := checkSource(cluster, top)
	errs = append(errs, sourceErr, checkAffinity(cluster))
	problems := slices.Clone(cluster.Spec.Unreadable)
	for _, err := range errs {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	reviewed := newSubject(cluster, top, config)
	refused, tolerated, record := review(reviewed)
	result := Result{Tolerated: tolerated, SourceInvalid: sourceErr != nil, review: record}
	if err == nil {
		var ofPools []string
		result.PoolConfigs, ofPools = checkPools(reviewed, config)
		refused = append(refused, ofPools...)
	}
	if problems = append(problems, refused...); len(problems) > 0 {
		result.Invalid = condition.Causef(condition.ReasonInvalidSpec, "%s. The pods and my.cnf stay as they are.", strings.Join(problems, "; "))
	} else {
		result.Config, result.NamesNewZone = config, reviewed.namesNewZone(config.Hash())
	}
	return result
}

// checkFixedSettings rejects a my.cnf with which mysqld would not start on the data that exists.
func checkFixedSettings(cluster *observed.Cluster, config render.Config) error {
	for _, pvc := range cluster.PVCs {
		if pvc == nil || pvc.DeletionTimestamp != nil || pvc.Annotations[names.InitCnfAnnotation] == "" {
			continue
		}
		if variable, needed := config.ConflictWith(pvc.Annotations[names.InitCnfAnnotation]); variable != "" {
			return errors.Errorf("%s[%q]: cannot change once there is data, and %s was made with %s", render.ConfField, variable, pvc.Name, needed)
		}
	}
	return nil
}
