package agent

import (
	"context"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"
	"k8s.io/client-go/rest"

	"risso.dev/mysql-operator/internal/agent/disk"
	"risso.dev/mysql-operator/internal/agent/exporter"
	"risso.dev/mysql-operator/internal/agent/inputs"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/agent/leader"
	"risso.dev/mysql-operator/internal/agent/peers"
	"risso.dev/mysql-operator/internal/agent/report"
	"risso.dev/mysql-operator/internal/agent/volume"
	"risso.dev/mysql-operator/internal/logs"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

var (
	relayingSlowLog  = journal.Duty{Name: "copying the slow log", Advice: "The pod's log lacks slow queries. Delete the pod"}
	relayingExporter = journal.Duty{Name: "connecting the exporter to mysqld", Advice: "The member has no MySQL metrics. Delete the pod"}
)

// run is the agent's whole life. ctx outlasts a.stop, because a member that is told to stop still has to hand over.
func (a *agent) run(ctx context.Context, apiConfig *rest.Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := a.connect(ctx, apiConfig); err != nil {
		return err
	}
	prepared := a.awaitPrepared(ctx)
	if !prepared {
		return nil
	}
	if err := a.server.RelaySlowLog(ctx, &logs.SlowLog{Logger: slog.Default()}, func(err error) { a.journal.Outcome(ctx, relayingSlowLog, err) }); err != nil {
		return err
	}
	a.server.Exporter = mysql.Exporter{Password: a.relayExporter(ctx), Collectors: strings.Split(os.Getenv(protocol.ExporterCollectorsEnv), ",")}
	a.assemble()
	if err := a.serve(ctx, protocol.PeerPort, a.hub.Serve); err != nil {
		return err
	}
	go a.disk.KeepMeasuring(ctx, a.server.Volume)
	go a.usage.KeepCounting(ctx, a.server.Volume)
	go leader.GuardLease(ctx, a.latest, a.hub, a.journal, a.wake.Wake)
	a.loop(ctx)
	defer a.archiver.Finish()
	return a.volume.Leave()
}

// connect starts the probe server and the watches on the API server.
func (a *agent) connect(ctx context.Context, apiConfig *rest.Config) (err error) {
	self := a.self
	a.hub = peers.New(self.pod, self.names.Base(), a.wake.Wake)
	a.probes = newProbeServer(self, a.journal)
	context.AfterFunc(a.stop, a.wake.Wake)
	if err := a.serve(ctx, protocol.ProbePort, a.probes.serve); err != nil {
		return err
	}
	a.cluster, err = kube.Connect(ctx, apiConfig, self.names, self.namespace, self.pod, self.ip, a.journal, a.wake.Wake)
	return err
}

// awaitPrepared reports what is in the way until prepare succeeds. It returns false if the pod is told to stop first.
func (a *agent) awaitPrepared(ctx context.Context) bool {
	for start := time.Now(); a.stop.Err() == nil; {
		err := a.prepare(ctx)
		if err == nil {
			return true
		}
		if time.Since(start) > time.Second { // until then, the watches may merely not have delivered yet
			a.journal.WarnOnce("cannot start yet", err)
		}
		waiting := protocol.Report{Role: protocol.Unknown, Message: err.Error(), Features: protocol.KnownFeatures()}
		wake, retry := a.wake, time.Second
		if errors.As(err, new(unusableImage)) {
			waiting.Problem = &protocol.Problem{Reason: protocol.ReasonUnsupportedImage, Message: err.Error()}
			wake, retry = nil, time.Minute
		} else if disk.LacksRoom(err) {
			waiting.Problem = report.VolumeFull()
		}
		a.cluster.Publish(kube.Publication{Report: waiting})
		select {
		case <-a.stop.Done():
		case <-wake:
		case <-time.After(retry):
		}
	}
	return false
}

// unusableImage is an error that only a new pod with another image can put right.
type unusableImage struct{ error }

// prepare succeeds once the member has all that it needs to take part. It may be called again after an error.
func (a *agent) prepare(ctx context.Context) error {
	if a.server.Volume == nil {
		files, err := mysqld.Lock(protocol.VolumeDir)
		if err != nil {
			return err
		}
		a.server = mysqld.Server{
			Binary: "mysqld", Volume: files, RunDir: protocol.RunDir, TempDir: protocol.TempDir,
			BindAddress: "*", Port: protocol.MysqlPort, AdminAddress: a.self.ip, AdminPort: protocol.AdminPort, Log: logs.ErrorLog{Logger: slog.Default()},
		}
		a.inputs = inputs.NewReader(a.self.names, a.self.pool, a.cluster, a.hub, a.server.WriteCertificate)
		// Starts that failed on data that has been given up must not hold up the rebuild.
		a.volume = volume.New(files, a.starts.Reset)
	}
	if err := a.inputs.Read(); err != nil {
		return err
	}
	cpus, err := a.cluster.CPUs()
	if err != nil {
		return err
	}
	a.server.CPUs = cpus
	check, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := a.server.Version(check); errors.As(err, new(mysqld.Unusable)) {
		return unusableImage{errors.Wrap(err, "its image cannot be used. Change spec.mysqlOpts.image")}
	} else if err != nil {
		return err
	}
	return a.volume.Enter()
}

// relayExporter returns the exporter's password, which is empty if the pod has no exporter. A member can do without its
// exporter, so a failure is only reported.
func (a *agent) relayExporter(ctx context.Context) string {
	password, err := exporter.ReadPassword(protocol.ExporterDir)
	if password != "" {
		err = exporter.Relay(ctx, protocol.ExporterDir, protocol.SocketPath)
	}
	a.journal.Outcome(ctx, relayingExporter, err)
	return password
}

// serve listens on the port, and runs the server in a goroutine.
func (a *agent) serve(ctx context.Context, port int, server func(context.Context, net.Listener) error) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+strconv.Itoa(port))
	if err != nil {
		return errors.WithStack(err)
	}
	go func() {
		listening := journal.Duty{Name: "listening on port " + strconv.Itoa(port), Advice: "Delete the pod"}
		a.journal.Outcome(ctx, listening, server(ctx, listener))
	}()
	return nil
}
