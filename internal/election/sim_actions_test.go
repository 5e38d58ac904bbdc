package election_test

import (
	"cmp"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	callTimeout = time.Second
	apiBackoff  = 500 * ms
)

// task is work that keeps the process Busy while the loop goes on.
type task struct{ shutsDown bool }

// carryOut does what was decided on s, a moment ago, and then takes the next step.
func (a *agent) carryOut(s election.Snapshot, action election.Action) {
	w, d := a.w, a.disk
	switch action := action.(type) {
	case election.ReadLease:
		a.readLease(s)
		return
	case election.UpdateRecord:
		a.updateRecord(s, action.Record)
		return
	case election.Exit:
		d.syncRelayLog()
		d.volume.Boot = ""
		a.killAgent(w.between(0, time.Second))
		return
	case election.StoreVolume:
		w.counts["stores"]++
		if action.Volume.VoterID != d.volume.VoterID {
			w.ledger.excuse(a.member)
		}
		if d.volume.Data == election.Member && action.Volume.Data == election.NoData {
			w.counts["rebuilds"]++
			if a.pool == "delayed" {
				w.violate(delayErased, "%s is cloned: %s", a.pod, action.Why)
			}
			if slices.ContainsFunc(w.running(), func(m *member) bool { return m.disk.volume.Data != election.Member }) {
				w.counts["rebuilds during another"]++
			}
			if w.ledger.record.HasVoter(a.voter()) && !w.ablation.keepsVoterID {
				w.violate(misstep, "%s gave up its data while it was a voter", a.pod)
			}
			a.disk.formerID = d.volume.VoterID
		}
		d.volume = action.Volume
	case election.TruncateBinlog:
		a.truncateBinlog()
	case election.Kill:
		if action.AtFault {
			w.counts["kills"]++
		}
		a.killMysqld()
	case election.Initialize:
		d.data = data{}
		a.begin(&task{}, func() { d.volume = d.volume.Initialized(w.newID(a.name()), w.newID("voter")) })
	case election.Start:
		a.begin(&task{}, func() { a.mysqld = a.newServer() })
	case election.Clone:
		a.clone(action)
	case election.Shutdown:
		if a.mysqld != nil && d.waiting() {
			w.violate(misstep, "%s shut down with commits waiting, which tells their clients that they succeeded", a.pod)
		}
		a.begin(&task{shutsDown: true}, func() {})
	default:
		a.runSQL(action)
		return
	}
	a.after(w.between(0, ms), a.step)
}

func (a *agent) runSQL(action election.Action) {
	w, server := a.w, a.mysqld
	if server == nil {
		a.after(ms, a.step)
		return
	}
	if !server.responsive() {
		a.after(callTimeout, a.step)
		return
	}
	server.probeExpiry = 0
	switch action := action.(type) {
	case election.FinishClone:
		id := w.newID("voter")
		if w.ablation.keepsVoterID {
			id = cmp.Or(a.disk.formerID, id)
		}
		a.disk.volume = a.disk.volume.CloneFinished(id)
	case election.Fence:
		server.fence(action.Term)
	case election.Apply:
		server.startApplier()
	case election.Follow:
		server.follow(action)
	case election.Promote:
		server.promote(action)
	case election.Admit:
		server.changeAccounts(func() { server.admit(action.Admissions) })
	case election.Revoke:
		server.changeAccounts(func() { server.revoke(action.Pod) })
	case election.SetAcks:
		server.setAcks(action.Acks)
	case election.PassBarrier:
		w.counts["barriers"]++
		server.passBarrier()
	case election.Resume:
		server.draining = false
		server.setDrained(false)
	case election.Drain:
		server.draining, server.throttle = true, election.Throttle{}
		server.channel.applying = false
		server.closeClients()
		server.release()
		a.after(w.between(5*ms, 15*ms), func() {
			if server.responsive() && !server.disk.waiting() && w.now >= server.clients.rollbackUntil {
				server.channel = channel{}
				server.setDrained(true)
			}
			a.step()
		})
		return
	default:
		server.followSource(action)
	}
	a.after(w.between(ms, 4*ms), a.step)
}

// begin ends the server, if any, and keeps the process Busy for a while. A kill cancels the rest.
func (a *agent) begin(work *task, finish func()) {
	a.killMysqld()
	a.task = work
	a.after(a.w.between(200*ms, 1200*ms), func() {
		if a.task == work {
			a.task = nil
			finish()
			a.wake()
		}
	})
}

func (a *agent) clone(clone election.Clone) {
	w, donor := a.w, a.w.member(clone.Donor).server()
	a.begin(&task{}, func() {
		if donor != nil && donor.responsive() && donor.servesClones() && w.reaches(replication, donor.member, a.member) {
			w.counts["clones"]++
			a.disk.data, a.disk.volume = donor.disk.clone(), a.disk.volume.Cloned(clone)
		}
	})
}

// truncateBinlog sometimes leaves the binlog alone, as the real agent does with a tail that it does not understand.
func (a *agent) truncateBinlog() {
	w, d := a.w, a.disk
	if a.mysqld != nil || a.task != nil {
		w.violate(misstep, "%s truncated its binlog under a running mysqld", a.pod)
	}
	understood := !w.injectingFaults || w.chance(90)
	if understood {
		undone := d.truncateBinlog(d.volume.InTail(gtidsOf(d.binlog)))
		if undone > 0 {
			w.counts["rewinds"]++
		}
	}
	work := &task{}
	a.task = work
	a.after(w.between(ms, 100*ms), func() {
		if a.task == work {
			a.task, d.volume = nil, d.volume.WithoutTail()
			a.wake()
		}
	})
}

func (a *agent) readLease(s election.Snapshot) {
	if a.w.now < a.apiDownUntil {
		a.timeOut(a.lease.AfterFailedRead())
		return
	}
	a.lastRead = a.w.now
	a.reply(s.AfterRead(a.w.api.version, a.w.api.record))
}

func (a *agent) updateRecord(s election.Snapshot, record protocol.Record) {
	w := a.w
	w.counts["record updates"]++
	if w.now < max(a.apiDownUntil, a.updatesLostUntil) {
		if w.chance(70) {
			w.after(w.between(0, 4*callTimeout), func() {
				version := w.api.compareAndSwap(s.Lease.Version, record)
				if version != "" {
					w.counts["record updates that timed out and landed"]++
				}
			})
		}
		a.timeOut(s.Lease.AfterFailedUpdate())
		return
	}
	version := w.api.compareAndSwap(s.Lease.Version, record)
	if version != "" {
		a.reply(s.Lease.AfterUpdate(version, record))
	} else {
		a.reply(s.Lease.AfterFailedUpdate())
	}
}

func (a *agent) reply(lease election.Lease) {
	a.after(a.w.between(ms, 5*ms), func() {
		a.lease = lease
		a.step()
	})
}

func (a *agent) timeOut(lease election.Lease) {
	a.after(a.w.between(ms, callTimeout), func() {
		a.w.logf("%s gets no answer from the API server", a.pod)
		a.lease, a.backoffUntil = lease, a.w.now+apiBackoff
		a.step()
	})
}
