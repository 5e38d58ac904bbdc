package job

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/scheduled"
	"risso.dev/mysql-operator/internal/seed"
	"risso.dev/mysql-operator/internal/sleep"
	"risso.dev/mysql-operator/internal/upstream"
	"risso.dev/mysql-operator/internal/version"
)

// loadCnf lets a server take whatever the source holds. Its data is discarded after a crash.
const loadCnf = `
[mysqld]
local_infile = ON
max_allowed_packet = 1G
innodb_log_buffer_size = 16M
innodb_adaptive_hash_index = OFF
innodb_stats_auto_recalc = OFF
innodb_ddl_buffer_size = 16M
loose_restrict_fk_on_non_standard_key = OFF
`

// seeding is the state of one seed.
type seeding struct {
	*job
	task       protocol.SeedTask
	source     upstream.Server
	survey     upstream.Survey
	serverUUID string
	warned     warnings
}

// seed fills the first member's volume from a running server. As in a restore, no agent adopts the data before the last step.
func (j *job) seed(ctx context.Context, task protocol.SeedTask) (protocol.Result, error) {
	asked := restoreRequest{Path: task.Server.Address(), Cluster: task.Cluster, Standby: true, Databases: strings.Join(task.Server.Databases, "\x00")}
	earlier, err := earlierRestore(j.server.Volume)
	if err != nil {
		return protocol.Result{}, err
	}
	if earlier != nil && earlier.Request == asked {
		return earlier.Result, nil
	}
	s := &seeding{job: j, task: task, source: upstream.Server{SourceServer: task.Server}, serverUUID: uuid.NewString()}
	s.source.Password, s.source.Authorities = j.sourcePassword, j.sourceAuthorities
	j.authorities = j.sourceAuthorities
	if err := j.step(protocol.CheckingSource, func() error { return s.check(ctx) }); err != nil {
		return protocol.Result{}, err
	}
	in, method, err := s.copy(ctx)
	if err != nil {
		return protocol.Result{}, err
	}
	defer in.kill()
	held, err := s.finish(ctx, in)
	if err != nil {
		return protocol.Result{}, err
	}
	result := protocol.Result{
		Path: fmt.Sprintf("%s (MySQL %s) by %s", s.source.Address(), s.survey.Version, method), Version: in.version, GTIDs: held.String(),
		Until: time.Now(), Warning: strings.Join(s.warned, "; "),
	}
	return result, j.step("syncing the data", func() error { return markRestored(j.server.Volume, asked, result, held, s.serverUUID) })
}

// check names all that the source lacks. Nothing about that is final, since it is the source that has to change.
func (s *seeding) check(ctx context.Context) error {
	volume := s.server.Volume
	// The state is reset before the files are touched, as in a restore, and the room is measured without an earlier attempt's.
	if err := volume.Store(election.Volume{}); err != nil {
		return err
	}
	if err := cmp.Or(volume.RemoveData(), volume.RemoveCopy()); err != nil {
		return err
	}
	target, err := s.describeTarget(ctx)
	if err != nil {
		return err
	}
	if s.survey, err = s.source.Survey(ctx, target); err != nil {
		return err
	}
	problems := s.survey.Problems
	switch whyNoClone := s.survey.WhyNoClone; {
	case s.task.Method == protocol.SeedClone && whyNoClone != "":
		problems = append(problems, "it cannot be cloned, because "+whyNoClone)
	case s.task.Method == protocol.SeedDump || whyNoClone != "":
		problems = append(problems, s.survey.DumpProblems...)
	}
	s.warned = slices.Clone(s.survey.Warnings)
	return problemsError(problems)
}

func problemsError(problems []string) error {
	for i, problem := range problems {
		problems[i] = fmt.Sprintf("(%d) %s", i+1, problem)
	}
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems, ". "))
}

func (s *seeding) describeTarget(ctx context.Context) (target upstream.Target, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	release, err := s.server.Version(ctx)
	if err != nil {
		return target, err
	}
	if target.Version, err = version.Parse(release); err != nil {
		return target, err
	}
	space, err := s.server.Volume.Space()
	target.FreeBytes, target.CaseMode = int64(space.Free), "0"
	if option := mycnf.Read(s.task.InitCnf).Find("lower_case_table_names"); option.Key != "" {
		target.CaseMode = option.Value
	}
	return target, err
}

// copy returns a running server on a copy of the source, and says how that was made.
func (s *seeding) copy(ctx context.Context) (in *instance, method string, err error) {
	if err := s.step("making a new server", func() error { return s.server.Initialize(ctx, s.task.InitCnf) }); err != nil {
		return nil, "", err
	}
	if s.task.Method != protocol.SeedDump && s.survey.WhyNoClone == "" {
		err := s.step("cloning the source", func() error { return s.clone(ctx) })
		if err == nil {
			in, err = s.start(ctx, s.task.MyCnf, s.serverUUID)
			return in, "a clone", err
		}
		// MySQL has demands of its own, such as the same plugins and character set on both servers.
		if s.task.Method == protocol.SeedClone || !mysql.IsServerError(err) {
			return nil, "", err
		}
		if lacks := problemsError(s.survey.DumpProblems); lacks != nil {
			return nil, "", errors.Errorf("%v. A dump cannot take its place: %v", err, lacks)
		}
		slog.Warn("a dump takes the place of the clone", "error", err.Error())
	}
	in, err = s.dump(ctx)
	return in, "a dump", err
}

func (s *seeding) clone(ctx context.Context) error {
	r := &recipient{job: s.job, myCnf: s.task.MyCnf + smallCnf + cloneCnf + s.survey.CloneCnf, serverUUID: uuid.NewString()}
	defer r.kill()
	if err := r.prepare(ctx); err != nil {
		return err
	}
	donor := mysql.Donor{Host: s.source.Host, Port: s.source.Port, User: s.source.User, Password: s.source.Password, Plain: s.source.TLS == protocol.TLSDisabled}
	if s.source.TLS == protocol.TLSVerifyCA {
		donor.AuthorityFile = s.server.AuthorityFile()
	}
	r.copied = func(bytes int64) {
		s.progress(fmt.Sprintf("cloning the source: %s of about %s", sizeText(bytes), sizeText(s.survey.Bytes)))
	}
	if err := r.cloneFrom(ctx, donor); err != nil {
		return cmp.Or(r.running.shutDownIfUp(ctx), s.server.Volume.RemoveCopy(), err)
	}
	r.kill()
	return s.server.Volume.AdoptCopy()
}

// shutDownIfUp leaves the data directory clean for the next server. The instance may be nil.
func (in *instance) shutDownIfUp(ctx context.Context) error {
	if in == nil {
		return nil
	}
	return in.shutDown(ctx)
}

func (s *seeding) dump(ctx context.Context) (*instance, error) {
	// An index is sorted in temporary files as large as itself, for which only the volume is known to have room.
	onVolume := *s.job
	onVolume.server.TempDir = s.server.Volume.CopyDir()
	if err := os.MkdirAll(onVolume.server.TempDir, 0o770); err != nil {
		return nil, errors.WithStack(err)
	}
	in, err := onVolume.start(ctx, s.task.MyCnf+loadCnf, s.serverUUID)
	if err != nil {
		return nil, err
	}
	err = s.step("copying the source", func() error {
		return in.client.Loader.WhileLoading(ctx, func() (gtid.Set, error) {
			// An event's definition may name a zone.
			if err := s.loadZones(ctx, in); err != nil {
				return gtid.Set{}, err
			}
			copied, err := seed.Copy(ctx, seed.Config{
				Source: s.source, Survey: s.survey, Target: in.client.BackgroundPool(), Workers: min(max(2*s.server.CPUs, 4), 16), Progress: s.progress,
			})
			s.warnOfDefiners(copied.Definers)
			return copied.GTIDs, err
		})
	})
	if err != nil {
		defer in.kill()
		return nil, in.explain(err)
	}
	return in, nil
}

func (s *seeding) warnOfDefiners(definers []string) {
	definers = slices.DeleteFunc(definers, func(definer string) bool { return definer == "root@%" || definer == "root@localhost" })
	if len(definers) > 0 {
		s.warned.add(errors.Errorf("accounts are not copied, and views or stored programs need these: %.300s. `kubectl mysql accounts %s` writes MysqlUsers for them",
			strings.Join(definers, ", "), s.task.Cluster))
	}
}

func (s *seeding) loadZones(ctx context.Context, in *instance) error {
	return in.do(ctx, func(ctx context.Context) error {
		return in.client.TimeZones.LoadUnlogged(ctx, mysqld.NamedZone(s.task.MyCnf))
	})
}

// finish readies the copy for the members, and returns the transactions that it holds.
func (s *seeding) finish(ctx context.Context, in *instance) (gtid.Set, error) {
	state, err := queryServer(ctx, in, in.client.Status.State)
	if err != nil {
		return gtid.Set{}, err
	}
	held := state.Executed
	if err := s.requireCommitted(ctx, held.WithoutServer(in.uuid)); err != nil {
		return held, err
	}
	err = s.step("stopping mysqld", func() error {
		if err := in.client.Events.WhileWritable(ctx, func() error { return s.loadZones(ctx, in) }); err != nil {
			return err
		}
		carry := func(ctx context.Context) error { return scheduled.Carry(ctx, in.client, s.server.Volume.BinlogIndex()) }
		if err := in.do(ctx, carry, in.client.Follower.DropChannels); err != nil {
			return err
		}
		return cmp.Or(in.requireExactly(ctx, held.WithoutServer(in.uuid)), in.shutDown(ctx), s.server.Volume.RemoveCopy())
	})
	return held, err
}

// requireCommitted makes sure that no failover of the source, during the copy or later, undoes a part of the copy.
func (s *seeding) requireCommitted(ctx context.Context, held gtid.Set) error {
	for giveUp := time.Now().Add(s.limits.donorRetryTimeout); ; {
		state, err := s.source.State(ctx)
		if committed, known := state.Committed(); err == nil && known && committed.Contains(held) {
			return nil
		}
		if time.Now().After(giveUp) {
			return errors.Errorf("the source does not confirm that it has all that was copied (%v)", err)
		}
		if err := sleep.For(ctx, time.Second); err != nil {
			return err
		}
	}
}
