package election_test

import (
	"reflect"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// apiServer holds the Lease. Its version is empty while there is none.
type apiServer struct {
	w            *world
	version      string
	record       *protocol.Record
	missingUntil time.Duration
}

// compareAndSwap returns the new version, or an empty string after a conflict.
func (api *apiServer) compareAndSwap(version string, record protocol.Record) string {
	if version == "" || version != api.version {
		return ""
	}
	api.set(api.w.newID("v"), &record)
	api.w.ledger.recorded(record)
	return api.version
}

func (api *apiServer) set(version string, record *protocol.Record) {
	w := api.w
	api.version, api.record = version, record
	for _, m := range w.pods() {
		if a := m.agent; a != nil {
			arrival := max(w.now, m.apiDownUntil, m.watchLateUntil) + w.between(ms, 8*ms)
			a.lastEvent = max(a.lastEvent, arrival)
			w.after(a.lastEvent-w.now, func() {
				a.events = append(a.events, leaseEvent{version, record})
				a.wake()
			})
		}
	}
}

type leaseEvent struct {
	version string
	record  *protocol.Record
}

// operator stands for the operator, the StatefulSet controller and the kubelets.
type operator struct {
	w *world
	// spec is what an administrator asks for, and settings is what the agents were last sent.
	spec, settings protocol.Settings
}

func (o *operator) reconcile() {
	w := o.w
	if w.api.version == "" && w.now >= w.api.missingUntil {
		w.api.set(w.newID("v"), nil)
	}
	settings := o.spec
	settings.Pods = o.pods()
	if !reflect.DeepEqual(settings, o.settings) {
		o.settings = settings
		o.send(settings)
	}
	for _, m := range w.pods() {
		switch wanted := m.ordinal < settings.Pods || m.pool != ""; {
		case wanted && m.agent == nil && w.now >= m.downUntil:
			m.startAgent(settings)
		case !wanted:
			m.stopPod()
		}
	}
}

func (o *operator) pods() int {
	if o.spec.Replicas == 0 {
		return 0
	}
	var needed []string
	if record := o.w.api.record; record != nil {
		needed = record.VoterPods()
	}
	for _, m := range o.w.running() {
		needed = append(needed, m.agent.wait.Needs...)
	}
	pods := o.spec.Replicas
	for _, pod := range needed {
		pods = max(pods, protocol.Ordinal(pod)+1)
	}
	return pods
}

func (o *operator) send(settings protocol.Settings) {
	w := o.w
	for _, m := range w.pods() {
		if m.agent == nil {
			continue
		}
		a, delay := m.agent, w.between(ms, 20*ms)
		if w.injectingFaults && w.chance(30) {
			delay = w.between(0, 2*time.Second)
		}
		a.lastSettings = max(a.lastSettings, max(w.now, m.apiDownUntil)+delay)
		w.after(a.lastSettings-w.now, func() {
			a.settings = settings
			a.wake()
		})
	}
}

func (o *operator) request(kind protocol.RequestType, pod string) {
	others := slices.DeleteFunc(slices.Clone(o.spec.Requests), func(old protocol.Request) bool { return old.Type == kind })
	others = append(others, protocol.Request{Type: kind, ID: o.w.newID("request"), Pod: pod})
	o.spec.Requests = others
}

func (w *world) running() []*member {
	return slices.DeleteFunc(slices.Clone(w.members), func(m *member) bool { return m.agent == nil })
}
