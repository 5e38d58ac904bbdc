// Package agent is the first process of each member's pod. It runs mysqld, shows the election package what is so,
// and carries out what that decides.
package agent

import (
	"context"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"
	"k8s.io/client-go/rest"

	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/peers"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// agent is one member. Only its loop touches its fields, apart from wake and the atomic ones.
type agent struct {
	names              protocol.Names
	namespace, pod, ip string
	cluster            *kube.Cluster
	hub                *peers.Hub
	routes             *route.Feed
	metrics            *metrics.Member
	server             mysqld.Server
	// stop ends when the pod is told to stop.
	stop  context.Context
	wake  chan struct{}
	ready atomic.Bool
	// turnDue is when the loop must have turned again, in Unix seconds. It is zero until the loop runs.
	turnDue atomic.Int64

	inputs  inputs
	config  configChoice
	pods    []kube.Pod
	volume  election.Volume
	lease   election.Lease
	restEnd time.Time
	disk    disk
	// archiver is set while the member leads a cluster that archives. lastArchiver may still be at its last round.
	archiver, lastArchiver *archiver
	// mender is set while it follows a leader that lacks some of its binlogs.
	mender *mender

	// task is set while the process is busy, and instance while mysqld is up.
	task           *task
	instance       *instance
	starts, clones failures
	// crashes counts the times that mysqld, once up, has died or hung.
	crashes int
	// madeFolder is set once this agent has initialised the data folder.
	madeFolder bool

	// takesReads is true while the follower Service may use the member.
	takesReads bool
	// syncTime is how long the volume's state last took to store.
	syncTime time.Duration
	// latest is the loop's last snapshot, for work in the background.
	latest atomic.Pointer[timedSnapshot]
	// writesStopped is when this member, as the leader, stopped committing before it was killed.
	writesStopped time.Time
	journal       journal
}

func (a *agent) run(ctx context.Context, config *rest.Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a.hub = peers.New(a.pod, a.names.Base(), a.poke)
	a.routes, a.metrics = route.NewFeed(), metrics.NewMember(a.namespace, string(a.names), a.pod)
	context.AfterFunc(a.stop, a.poke)
	if err := a.serve(ctx, protocol.ProbePort, a.serveProbes); err != nil {
		return err
	}
	var err error
	if a.cluster, err = kube.Connect(ctx, config, a.names, a.namespace, a.pod, a.ip, a.poke); err != nil {
		return err
	}
	if !a.await(func() error { return a.prepare(ctx) }) {
		return nil
	}
	if err := a.server.RelaySlowLog(ctx); err != nil {
		return err
	}
	if a.server.ExporterPassword, err = readExporterPassword(protocol.ExporterDir); a.server.ExporterPassword != "" {
		err = relayExporter(ctx, protocol.ExporterDir, protocol.SocketPath)
	}
	if err != nil {
		slog.Warn("the exporter will not reach mysqld", "error", err.Error())
	}
	if err := a.serve(ctx, protocol.PeerPort, a.hub.Serve); err != nil {
		return err
	}
	go a.disk.keepMeasuring(ctx, a.server.Volume)
	go a.guardLease(ctx)
	a.loop(ctx)
	defer a.finishArchiving()
	return a.leaveVolume()
}

// prepare succeeds once the member has all that it needs to take part. It may be called again after an error.
func (a *agent) prepare(ctx context.Context) error {
	if a.server.Volume == nil {
		volume, err := mysqld.Lock(protocol.VolumeDir)
		if err != nil {
			return err
		}
		a.server = mysqld.Server{
			Binary: "mysqld", Volume: volume, RunDir: protocol.RunDir, TempDir: protocol.TempDir,
			BindAddress: "*", Port: protocol.MysqlPort, AdminAddress: a.ip, AdminPort: protocol.AdminPort, Log: os.Stdout,
		}
	}
	if err := a.readInputs(); err != nil {
		return err
	}
	check, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := a.server.Version(check); errors.As(err, new(mysqld.Unusable)) {
		return stalled{protocol.ReasonUnsupportedImage, errors.Wrap(err, "its image cannot be used. Change spec.mysqlOpts.image")}
	} else if err != nil {
		return err
	}
	return a.enterVolume()
}

// stalled is an error that only a person can mend.
type stalled struct {
	reason string
	error
}

// await reports what is in the way until step succeeds. It returns false if the pod is told to stop first.
func (a *agent) await(step func() error) bool {
	for start := time.Now(); a.stop.Err() == nil; {
		err := step()
		if err == nil {
			return true
		}
		if time.Since(start) > time.Second { // the watches need a moment
			a.journal.warnOnce("cannot start yet", err)
		}
		report := protocol.Report{Role: protocol.Unknown, Message: err.Error(), Features: protocol.KnownFeatures()}
		wake, retry := a.wake, time.Second
		if problem := (stalled{}); errors.As(err, &problem) {
			report.Problem = &protocol.Problem{Reason: problem.reason, Message: err.Error()}
			wake, retry = nil, time.Minute
		} else if lacksRoom(err) {
			report.Problem = fullVolume()
		}
		a.cluster.Publish(kube.Publication{Report: report})
		select {
		case <-a.stop.Done():
		case <-wake:
		case <-time.After(retry):
		}
	}
	return false
}

func (a *agent) enterVolume() error {
	bootID, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return errors.Wrap(err, "reading the host's boot id")
	}
	if a.volume, err = a.server.Volume.Load(); err != nil || a.volume.Data == election.Unrecognized {
		return err
	}
	return a.store(a.volume.Booted(strings.TrimSpace(string(bootID))))
}

// leaveVolume notes that nothing acknowledged is only in this host's memory, so that the next host need not doubt it.
func (a *agent) leaveVolume() error {
	if a.volume.Data == election.Unrecognized {
		return nil
	}
	if err := a.server.Volume.SyncRelayLog(); err != nil {
		return err
	}
	volume := a.volume
	volume.Boot = ""
	return a.store(volume)
}

func (a *agent) store(volume election.Volume) error {
	start := time.Now()
	if err := a.server.Volume.Store(volume); err != nil {
		return errors.Wrap(err, "writing to the volume")
	}
	a.syncTime = time.Since(start)
	if a.volume.Data == election.Member && volume.Data == election.NoData {
		a.starts = failures{} // they were about the data that is now given up, and must not hold up the rebuild
	}
	a.volume = volume
	return nil
}

func (a *agent) serve(ctx context.Context, port int, serve func(context.Context, net.Listener) error) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+strconv.Itoa(port))
	if err != nil {
		return errors.WithStack(err)
	}
	go func() {
		if err := serve(ctx, listener); err != nil {
			slog.Error("stopped listening", "port", port, "error", err.Error())
		}
	}()
	return nil
}

// poke makes the loop look again.
func (a *agent) poke() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}
