package volumes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// fullPercent is where autoGrow acts. It is below the level at which the agents warn.
	fullPercent = 80
	// growthPercent is large because some clouds expand a disk only once in several hours.
	growthPercent = 150
	// A filesystem is its volume's if its size is within these bounds. The lower one leaves room for its metadata, and is
	// above the share that it has of a volume that has just grown.
	minFilesystemPercent, maxFilesystemPercent = 75, 110

	// resizeTimeout is how long a resize may take before the status calls it stuck.
	resizeTimeout = 5 * time.Minute
)

// The reasons of the warnings about growth.
const (
	reasonCannotGrow   = "VolumeCannotGrow"
	reasonLimitReached = "GrowthLimitReached"
	reasonResizeStuck  = "ResizeStuck"
)

// volume is a bound PVC, with what its member reports of it.
type volume struct {
	claim
	member string
	disk   protocol.Disk
}

func (v volume) filling() bool { return v.disk.Size > 0 && v.disk.Used >= v.disk.Size/100*fullPercent }

// filesystemLags is true from when the volume has grown until the member reports a larger filesystem.
func (v volume) filesystemLags() bool {
	return v.disk.Size > 0 && v.disk.Size < v.capacity()*minFilesystemPercent/100
}

// sharesFilesystem is true for a directory on a larger disk, where a larger PVC would get no more room.
func (v volume) sharesFilesystem() bool {
	return v.disk.Size > max(v.requested(), v.capacity())*maxFilesystemPercent/100
}

// planGrowth expands every PVC when one of them is filling, because all members hold the same data.
//
// Each step follows from the capacity, and is taken only if the report is of that capacity. So a slow resize or an old
// report leads to no second step. For example, 8.1Gi of 10Gi are used, and all PVCs ask for 15Gi. Until the volume has
// grown, the step stays 15Gi. The PVC may then show 15Gi while the report still says 8.1Gi of 10Gi, which is ignored.
func (p *Plan) planGrowth(top *topology.Topology, all claims) {
	spec := p.cluster.Spec.Persistence
	var volumes []volume
	for _, c := range all {
		if m := top.Ordinals[c.ordinal]; m.IntendedRole != topology.Removed && c.Status.Phase == corev1.ClaimBound && c.DeletionTimestamp == nil {
			volumes = append(volumes, volume{claim: c, member: m.Name, disk: m.Report.Disk})
		}
	}
	needed := bytesOf(spec.Size)
	if spec.AutoGrow != nil {
		needed = max(needed, p.autoGrow(slices.Concat(volumes, replicaVolumes(top)), bytesOf(&spec.AutoGrow.Limit)))
	}
	for _, v := range volumes {
		size := needed
		// A PVC that scaling in has left may have missed some growth, and must now take a clone as a new one would.
		if top.Record.Term > 0 && !slices.Contains(top.Record.VoterPods(), v.member) && !p.Hold.Holds() {
			size = max(size, bytesOf(p.Template.Spec.Resources.Requests.Storage()))
		}
		// A class that cannot expand is a reason to move to another, so that move must not be reported as a failed resize.
		willBeReplaced := p.Hold.Blocked == nil && p.Outdated.Any(func(m member) bool { return m.Name == v.member })
		if v.capacity() >= size || willBeReplaced && !mayExpand(p.cluster, v.claim) {
			continue
		}
		patch := &p.Patches[v.ordinal]
		patch.GrowTo, patch.Advice = quantityOf(p.cluster, size), "set spec.persistence.size back to "+v.Status.Capacity.Storage().String()
		if v.capacity() >= bytesOf(spec.Size) {
			patch.Advice = "move to one that can with spec.persistence.storageClassName, or remove spec.persistence.autoGrow"
		}
	}
	p.watchResizes(volumes)
}

// replicaVolumes count too, because a delayed replica fills first. They then follow the members' size.
func replicaVolumes(top *topology.Topology) (volumes []volume) {
	for _, m := range top.ReadReplicas() {
		if m.PVC != nil && m.PVC.Status.Phase == corev1.ClaimBound {
			volumes = append(volumes, volume{claim: claim{PersistentVolumeClaim: m.PVC}, member: m.Name, disk: m.Report.Disk})
		}
	}
	return volumes
}

// autoGrow returns the size that the volumes need, or zero. It warns of whatever would keep them from growing.
func (p *Plan) autoGrow(volumes []volume, limit int64) (size int64) {
	for _, v := range volumes {
		if v.filling() && !v.filesystemLags() && !v.sharesFilesystem() && v.capacity() < limit {
			size = max(size, min(roundUp(v.capacity()*growthPercent/100), limit))
		}
	}
	for _, v := range volumes {
		hasGrown := v.held() >= limit && limit > bytesOf(p.cluster.Spec.Persistence.Size)
		switch {
		case !mayExpand(p.cluster, v.claim):
			p.warn(reasonCannotGrow, "the StorageClass %q does not allow volume expansion, so spec.persistence.autoGrow cannot expand the claim %s. "+
				"Set allowVolumeExpansion in that class, or move to another with spec.persistence.storageClassName", v.class(), v.Name)
		case v.sharesFilesystem():
			p.warn(reasonCannotGrow, "the claim %s is a part of a larger filesystem, so spec.persistence.autoGrow cannot give it more room. "+
				"Watch that filesystem, or move to another class with spec.persistence.storageClassName", v.Name)
		case hasGrown || v.capacity() >= limit && v.filling():
			p.warn(reasonLimitReached, "the claim %s has reached spec.persistence.autoGrow.limit, %s, and grows no further. Raise the limit before it fills",
				v.Name, quantityOf(p.cluster, limit))
		}
	}
	return size
}

// mayExpand is false only if the StorageClasses are known, and the claim's is not one that can.
func mayExpand(cluster *observed.Cluster, c claim) bool {
	class := cluster.StorageClasses.Named(c.class())
	return !cluster.StorageClasses.Listed || class != nil && ptr.Deref(class.AllowVolumeExpansion, false)
}

// watchResizes reports a resize that neither ends nor fails, as when no driver takes it up.
func (p *Plan) watchResizes(volumes []volume) {
	stuck := slices.IndexFunc(volumes, func(v volume) bool {
		_, failed := podhealth.ResizeFailure(v.PersistentVolumeClaim)
		asked := p.Patches[v.ordinal].GrowTo != nil && v.requested() > v.capacity()
		return asked && !failed || v.filling() && v.filesystemLags()
	})
	if stuck < 0 {
		return
	}
	p.resizingSince = cmp.Or(p.cluster.Status.Persistence.ResizingSince.Time, p.cluster.Time.Truncate(time.Second))
	if !p.cluster.Reached(p.resizingSince.Add(resizeTimeout)) {
		return
	}
	v := volumes[stuck]
	awaitsRestart := slices.ContainsFunc(v.Status.Conditions, func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == corev1.PersistentVolumeClaimFileSystemResizePending
	})
	if awaitsRestart || v.requested() <= v.capacity() {
		p.warn(reasonResizeStuck, "the volume of the claim %s has grown, but its filesystem has not. Some drivers grow it only when they mount it: "+
			"delete the pod %s", v.Name, v.member)
	} else {
		p.warn(reasonResizeStuck, "the claim %s has asked for %s for over %d minutes, and still has %s. See `kubectl describe pvc %[1]s`, and the storage driver's log",
			v.Name, v.Spec.Resources.Requests.Storage(), int(resizeTimeout.Minutes()), v.Status.Capacity.Storage())
	}
}

// warn keeps the first warning of each reason, since the members' PVCs are mostly alike.
func (p *Plan) warn(reason, format string, args ...any) {
	if !slices.ContainsFunc(p.Warnings, func(w v1alpha1.Warning) bool { return w.Reason == reason }) {
		p.Warnings = append(p.Warnings, v1alpha1.Warning{Reason: reason, Message: fmt.Sprintf(format, args...)})
	}
}
