package topology

import (
	"time"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/podhealth"
)

// MemoryKill is the last time that the kernel killed a container, or the mysqld in it, for lack of memory.
type MemoryKill struct {
	Pod, Container string
	Time           time.Time
	// Advice names the fields that would prevent it.
	Advice string
}

// ForgottenAt returns when the kill stops being worth a warning.
func (k MemoryKill) ForgottenAt() time.Time { return k.Time.Add(24 * time.Hour) }

// memoryKills takes Kubernetes' word where a whole container was killed, and the agent's where only mysqld was.
func memoryKills(cluster *observed.Cluster, t *Topology) (kills []MemoryKill) {
	add := func(pod podhealth.Pod, fields podhealth.Fields, ofMysqld time.Time) {
		for _, container := range pod.Containers() {
			at := podhealth.KilledForMemory(container)
			if container.Name == names.MysqlContainer && ofMysqld.After(at) {
				at = ofMysqld
			}
			if !at.IsZero() && !pod.Stopping() {
				kills = append(kills, MemoryKill{Pod: pod.Object.Name, Container: container.Name, Time: at, Advice: fields.MemoryAdvice(container.Name)})
			}
		}
	}
	for _, m := range t.Members {
		add(m.Pod, cluster.MemberFields(), m.Report.KilledForMemory)
	}
	for _, pool := range t.Pools {
		for _, m := range pool.Members {
			add(m.Pod, pool.fields(cluster), m.Report.KilledForMemory)
		}
	}
	for _, d := range t.Deployments {
		for _, pod := range d.Pods {
			add(pod.Pod, d.fields(), time.Time{})
		}
	}
	return kills
}
