package kube

import (
	"context"

	"github.com/pkg/errors"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// Lease is the Lease at one version. Both fields are empty if there is none.
type Lease struct {
	Version string
	Record  *protocol.Record
}

// ErrConflict means that an update surely did not happen, because another came first.
var ErrConflict = errors.New("another member changed the record first")

// ReadLease asks the API server itself. Only one goroutine may call ReadLease, LeaseEvent and UpdateRecord.
func (c *Cluster) ReadLease(ctx context.Context) (Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	object, err := c.leases.Get(ctx, c.names.Base(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Lease{}, nil
	}
	if err != nil {
		return Lease{}, errors.Wrap(err, "reading the Lease")
	}
	c.updateBase = object
	return decode(object)
}

// LeaseEvent returns what the watch has shown since the last call. A record that cannot be decoded shows as none,
// so that the member reads the Lease and learns why.
func (c *Cluster) LeaseEvent() (Lease, bool) {
	object := c.lease.get()
	if object == c.lastEvent {
		return Lease{}, false
	}
	c.lastEvent = object
	if object == nil {
		return Lease{}, true
	}
	lease, _ := decode(object)
	return lease, true
}

// UpdateRecord writes the record if the Lease is still at this version, and returns the new version.
//
// The API server compares the versions, so of all the updates that start from one version, at most one succeeds. For
// example, A and B both read version 7, and each names itself the leader. A's update makes version 8, and B gets ErrConflict.
func (c *Cluster) UpdateRecord(ctx context.Context, version string, record protocol.Record) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var next *coordinationv1.Lease
	for _, known := range []*coordinationv1.Lease{c.updateBase, c.lastEvent} {
		if known != nil && known.ResourceVersion == version {
			next = known.DeepCopy()
		}
	}
	if next == nil {
		return "", ErrConflict
	}
	text, err := protocol.Encode(record)
	if err != nil {
		return "", err
	}
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, protocol.RecordAnnotation, text)
	next.Spec.HolderIdentity = &record.Leader
	next.ManagedFields = nil // the API server keeps these as they are, so they need not be sent
	updated, err := c.leases.Update(ctx, next, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		return "", ErrConflict
	}
	if err != nil {
		return "", errors.Wrap(err, "swapping the record")
	}
	c.updateBase = updated
	return updated.ResourceVersion, nil
}

func decode(object *coordinationv1.Lease) (Lease, error) {
	text, ok := object.Annotations[protocol.RecordAnnotation]
	if !ok {
		return Lease{Version: object.ResourceVersion}, nil
	}
	record, err := protocol.Decode[protocol.Record](text)
	if err != nil {
		return Lease{}, errors.Wrapf(err, "the record in the Lease %s cannot be read. If it was edited by hand, "+
			"delete the Lease, and the members will put their copy back", object.Name)
	}
	return Lease{Version: object.ResourceVersion, Record: &record}, nil
}
