// Package mysqlcluster is a cluster as a value: a MysqlCluster with what was observed of it, and the names, my.cnf, pod
// template, rollout step and status that follow from that. It does no I/O and reads no clock.
//
// This package is the released Go API. The decisions themselves are made by the stages in internal/pipeline, and each
// function here forwards to one of them. Start there to read or change how the operator behaves, and add nothing here.
package mysqlcluster

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/settings"
	"risso.dev/mysql-operator/internal/protocol"
)

// Cluster is a MysqlCluster with what was observed of it. The controller hands it to the syncers.
type Cluster struct {
	*v1alpha1.MysqlCluster
	Observed Observed

	defaults Defaults
	carrier  //nolint:unused // package pipeline uses its unexported method
}

// carrier is embedded under this name so that the field is not exported.
type carrier = pipeline.Carrier //nolint:unused // as above

// New interprets an observation.
func New(object *v1alpha1.MysqlCluster, defaults Defaults, observed Observed) *Cluster {
	c := &Cluster{MysqlCluster: object, Observed: observed, defaults: defaults}
	pipeline.Attach(c, c.plan)
	return c
}

// plan runs the pipeline anew for each call, because a caller may change the exported fields at any time.
func (c *Cluster) plan() *pipeline.Plan { return pipeline.Run(c.input()) }

// NoteStored takes up the StatefulSet as it has just been written.
func (c *Cluster) NoteStored(set *appsv1.StatefulSet) { c.Observed.StatefulSet = set }

// Deadline returns when the plan or the status will change although nothing else does, or zero.
func (c *Cluster) Deadline() time.Time { return c.plan().Deadline() }

// Pods returns how many pods the StatefulSet is to run.
func (c *Cluster) Pods() int { return c.plan().Topology.Pods }

// RecordedLeader returns the pod that the leadership record names as leader, if any.
func (c *Cluster) RecordedLeader() string { return c.plan().Topology.Record.Leader }

// Declared returns the serving leader, if there is one, and its report on the declared users and databases.
func (c *Cluster) Declared() (leader string, answer protocol.Declared) {
	return c.plan().Topology.Declared()
}

// SpecIsValid reports whether pods may be made from the spec.
func (c *Cluster) SpecIsValid() bool { return c.plan().Spec.Valid() }

// Config is the text of the servers' option files.
type Config struct {
	// MyCnf holds the defaults, then the user's settings.
	MyCnf string
	// InitCnf holds the settings among those that are fixed when a data directory is made.
	InitCnf string
}

// Config returns the option files, or a Stall if the spec is invalid.
func (c *Cluster) Config() (Config, error) {
	spec := c.plan().Spec
	return Config(spec.Config), asStall(spec.Err())
}

// ConfigAdmitted reports whether the members may be given the spec's my.cnf. Until then they keep the last one.
func (c *Cluster) ConfigAdmitted() bool { return c.plan().Upgrade.Gate.Open() }

// Settings returns what is asked of the agents, encoded. It needs no valid my.cnf or pod template.
func (c *Cluster) Settings() (string, error) {
	text, err := settings.Encode(c.plan())
	return text, asStall(err)
}
