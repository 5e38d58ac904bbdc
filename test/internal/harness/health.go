package harness

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pkg/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// AwaitReady waits until the status calls the newest spec Ready. Right after a fault it may still do so: see AwaitHealthy.
func (c *Cluster) AwaitReady(t *testing.T) {
	t.Helper()
	c.awaitCondition(t, v1alpha1.ConditionReady, "", kstatus.CurrentStatus)
}

// AwaitStalled waits until the status calls the newest spec Stalled, with this text in the message.
func (c *Cluster) AwaitStalled(t *testing.T, text string) {
	t.Helper()
	c.awaitCondition(t, v1alpha1.ConditionStalled, text, kstatus.FailedStatus)
}

// AwaitUnavailable waits until the status says that no leader serves, with this text in the message.
func (c *Cluster) AwaitUnavailable(t *testing.T, text string) {
	t.Helper()
	Await(t, StartTime, fmt.Sprintf("%s to be unavailable with %q", c.Names, text), func() error {
		status := c.Object(t).Status
		available := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAvailable)
		if status.State != v1alpha1.StateUnavailable || !strings.Contains(available.Message, text) {
			return errors.Errorf("it is %s: %s", status.State, available.Message)
		}
		return nil
	})
}

// awaitCondition also checks how kstatus, and so Flux and Helm, read that state.
func (c *Cluster) awaitCondition(t *testing.T, kind, text string, want kstatus.Status) {
	t.Helper()
	var object *v1alpha1.MysqlCluster
	Await(t, StartTime, strings.TrimSpace(fmt.Sprintf("%s to be %s %s", c.Names, kind, text)), func() error {
		object = c.Object(t)
		return checkCondition(object, kind, text)
	})
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	Must(t, err)
	read, err := kstatus.Compute(&unstructured.Unstructured{Object: fields})
	Must(t, err)
	if read.Status != want {
		t.Fatalf("kstatus reads a %s cluster as %s: %s", kind, read.Status, read.Message)
	}
}

func checkCondition(object *v1alpha1.MysqlCluster, kind, text string) error {
	if object.Status.ObservedGeneration != object.Generation {
		return errors.Errorf("the operator has seen generation %d of %d", object.Status.ObservedGeneration, object.Generation)
	}
	conditions := object.Status.Conditions
	if !meta.IsStatusConditionTrue(conditions, kind) || !strings.Contains(meta.FindStatusCondition(conditions, kind).Message, text) {
		return errors.Errorf("it is %s: %s", object.Status.State, object.Status.LastOperation.Message)
	}
	return nil
}

// AwaitHealthy waits until the status, the record, the reports and the servers themselves agree that all is well.
func (c *Cluster) AwaitHealthy(t *testing.T) {
	t.Helper()
	c.AwaitReady(t)
	Await(t, StartTime, string(c.Names)+" to be healthy", c.CheckHealthy)
}

// CheckHealthy is one look of AwaitHealthy.
func (c *Cluster) CheckHealthy() error {
	object := &v1alpha1.MysqlCluster{}
	if err := c.Get(string(c.Names), object); err != nil {
		return err
	}
	if err := checkCondition(object, v1alpha1.ConditionReady, ""); err != nil {
		return err
	}
	record, err := c.Record()
	if err != nil {
		return err
	}
	if !record.Settled(int(*object.Spec.Replicas)) || record.Leader != object.Status.Leader {
		return errors.Errorf("the status names the leader %q, and the record is %+v", object.Status.Leader, record)
	}
	for _, member := range record.VoterPods() {
		if err := c.CheckMember(member, record); err != nil {
			return err
		}
	}
	return nil
}

// CheckMember returns an error unless the member's agent and its server both play their part in this record.
func (c *Cluster) CheckMember(member string, record protocol.Record) error {
	role, playsPart := protocol.Follower, `SELECT @@super_read_only AND receiver.service_state = 'ON' AND applier.service_state = 'ON'
		FROM performance_schema.replication_connection_status receiver, performance_schema.replication_applier_status applier`
	if member == record.Leader {
		role, playsPart = protocol.Leader, "SELECT NOT @@read_only"
		if record.Access.Mode != protocol.Writable {
			playsPart = "SELECT @@super_read_only"
		}
	}
	report, err := c.Report(member)
	if err != nil {
		return err
	}
	if !report.Ready || report.Role != role || report.Term != record.Term {
		return errors.Errorf("%s should be a ready %s in term %d, and reports %+v", member, role, record.Term, report)
	}
	root, err := c.root(member)
	if err != nil {
		return err
	}
	return errors.Wrapf(root.Expect(playsPart, "1"), "%s is no %s", member, role)
}

// AwaitReason waits for a condition to have this reason.
func (c *Cluster) AwaitReason(t *testing.T, kind, reason string) {
	t.Helper()
	Await(t, StartTime, kind+" to be "+reason, func() error {
		if condition := meta.FindStatusCondition(c.Object(t).Status.Conditions, kind); condition == nil || condition.Reason != reason {
			return errors.Errorf("it is %+v", condition)
		}
		return nil
	})
}

// AwaitMessage waits until the status describes the newest spec with this text.
func (c *Cluster) AwaitMessage(t *testing.T, text string) {
	t.Helper()
	Await(t, StartTime, fmt.Sprintf("%s to say %q", c.Names, text), func() error {
		if object := c.Object(t); object.Status.ObservedGeneration != object.Generation || !strings.Contains(object.Status.LastOperation.Message, text) {
			return errors.Errorf("it says: %s", object.Status.LastOperation.Message)
		}
		return nil
	})
}
