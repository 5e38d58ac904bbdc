package election_test

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// member is one pod's place in the cluster: its volume, its host, and the agent that runs there, if any.
type member struct {
	w       *world
	ordinal int
	pod     string
	// pool is empty unless the member is a read replica.
	pool   string
	disk   *disk
	bootID string
	agent  *agent
	served []*connection

	// No agent starts before downUntil, and the host answers nothing before darkUntil.
	downUntil, darkUntil time.Duration
	applierBlockedUntil  time.Duration
	// Until slowUntil, each transaction takes the applier applyCost.
	slowUntil, applyCost time.Duration
	// Until these, no call reaches the API server, record updates time out, and the watch is held back.
	apiDownUntil, updatesLostUntil, watchLateUntil time.Duration
}

func (m *member) server() *server {
	if m.agent == nil {
		return nil
	}
	return m.agent.mysqld
}

func (m *member) voter() protocol.Voter { return protocol.Voter{Pod: m.pod, ID: m.disk.volume.VoterID} }

func (m *member) startAgent(settings protocol.Settings) {
	m.w.logf("%s agent starts", m.pod)
	m.disk.volume = m.disk.volume.Booted(m.bootID)
	if m.w.ablation.forgetsReboots {
		m.disk.volume.RelayLogSuspect = false
	}
	m.agent = &agent{member: m, settings: settings, born: m.w.now, lastStep: m.w.now}
	for i := range m.agent.peers {
		m.agent.peers[i] = peerView{lastSign: m.w.now, beat: -time.Hour, confirmed: -time.Hour}
	}
	m.agent.guardLease()
	m.agent.wake()
}

// heartbeat goes on while the agent's loop is busy. With no agent, the port refuses connections.
func (m *member) heartbeat() {
	if server := m.server(); server != nil {
		server.replicate()
	}
	switch a := m.agent; {
	case a == nil && m.ordinal < m.w.operator.settings.Pods:
		m.tellPeers(nil)
	case a != nil && a.published != nil && m.w.now >= a.pausedUntil:
		m.tellPeers(a.published)
	}
}

// tellPeers sends a status. A nil status stands for a refused connection.
func (m *member) tellPeers(status *protocol.Status) {
	if m.w.now < m.darkUntil || m.pool != "" {
		return
	}
	for _, peer := range m.w.pods() {
		if listener := peer.agent; listener != nil && peer != m {
			beat, echo := m.w.now, -time.Hour
			if m.agent != nil {
				echo = m.agent.peers[peer.ordinal].beat
			}
			m.w.transmit(streams, m, peer, func() { listener.hear(m, status, beat, echo) })
		}
	}
}

// withOwnCredential returns the status as one peer may see it.
func withOwnCredential(status *protocol.Status, pod string) *protocol.Status {
	if status.Server == nil || status.Server.Leading == nil {
		return status
	}
	copied, server, leading := *status, *status.Server, *status.Server.Leading
	leading.Credentials = slices.DeleteFunc(slices.Clone(leading.Credentials), func(credential protocol.ReplicationCredential) bool {
		return credential.Voter.Pod != pod
	})
	server.Leading, copied.Server = &leading, &server
	return &copied
}

func (m *member) killMysqld() {
	a := m.agent
	if a == nil {
		return
	}
	if a.mysqld != nil && m.w.now >= m.darkUntil {
		a.mysqld.dropFollowers()
	}
	a.mysqld, a.task = nil, nil
	a.wake()
}

// killAgent ends the pod's processes, and keeps them from starting for a while.
func (m *member) killAgent(period time.Duration) {
	m.killMysqld()
	m.agent, m.downUntil = nil, max(m.downUntil, m.w.now+period)
	m.tellPeers(nil)
}

func (m *member) stopPod() {
	if a := m.agent; a != nil && !a.stopping {
		m.w.logf("%s is told to stop", m.pod)
		a.stopping = true
		a.wake()
		m.w.after(gracePeriod, func() {
			if m.agent == a {
				m.w.violate(misstep, "%s did not stop within its grace period", m.pod)
			}
		})
	}
}

// reboot takes the host down without warning, and with it some or all of the relay log that was not synced.
func (m *member) reboot(period time.Duration) {
	m.darkUntil = m.w.now + period
	m.killAgent(period)
	m.bootID = m.w.newID("boot")
	d := m.disk
	if m.w.chance(25) {
		d.synced += m.w.rand.IntN(len(d.relay) - d.synced + 1)
	}
	if d.synced < len(d.relay) {
		m.w.counts["relay logs lost"]++
		m.w.ledger.excuse(m)
		d.relay = d.relay[:d.synced]
		d.reindex()
	}
}

func (m *member) wipe(period time.Duration) {
	m.killAgent(period)
	m.w.ledger.excuse(m)
	m.w.ledger.wiped = append(m.w.ledger.wiped, m.voter())
	m.disk = &disk{}
}

// relayLogSuspect reports whether the member says, or will say when it starts, that it may have lost relay log.
func (m *member) relayLogSuspect() bool {
	volume := &m.disk.volume
	return volume.RelayLogSuspect || volume.Data == election.Member && volume.Boot != "" && volume.Boot != m.bootID
}
