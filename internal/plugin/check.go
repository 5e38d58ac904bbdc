package plugin

import (
	"context"
	"database/sql"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/protocol"
)

const progressInterval = 5 * time.Second

// checker is one run of `check`.
type checker struct {
	*plugin
	databases, tables []string
	// timeout is how long a member may lag or be unreachable before the rest of its tables are skipped.
	timeout time.Duration
	// wanted holds the databases and tables that the flags name. If it is empty, everything is compared.
	wanted []compare.Name
	// These counters show the progress, summed over all the followers.
	listed, done, rows atomic.Int64
}

func (p *plugin) checkCommand() *cobra.Command {
	c := &checker{plugin: p}
	command := &cobra.Command{
		Use: "check [CLUSTER]", Short: "Compare each follower's rows with the leader's, while the cluster is in use", Args: cobra.MaximumNArgs(1),
		Long: "Compare each follower's tables with the leader's, in chunks, and name those that differ. It writes nothing.\n" +
			"A standby's leader is also compared with the server that it follows.\n" +
			"It exits with 0 only if everything was compared and is equal.",
		Example: "  kubectl mysql check sample\n  kubectl mysql check sample --database shop --table billing.invoices",
		PreRunE: func(*cobra.Command, []string) error { return c.readFlags() },
	}
	command.Flags().StringArrayVar(&c.databases, "database", nil, "compare only this database; may be repeated")
	command.Flags().StringArrayVar(&c.tables, "table", nil, "compare only this DATABASE.TABLE; may be repeated")
	command.Flags().DurationVar(&c.timeout, "patience", 30*time.Second, "how long a member may lag or be unreachable before its check is given up")
	return p.verb(command, func(ctx context.Context, t *target, _ []string) error {
		result, err := c.run(ctx, t)
		if err != nil {
			return err
		}
		if err := p.print(result); err != nil {
			return err
		}
		return result.err()
	})
}

func (c *checker) readFlags() error {
	if c.timeout <= 0 {
		return errors.New("--patience must be above zero")
	}
	for _, database := range c.databases {
		c.wanted = append(c.wanted, compare.Name{Database: database})
	}
	for _, text := range c.tables {
		name, ok := compare.ParseName(text)
		if !ok || name.Table == "" {
			return errors.Errorf("--table %q is not DATABASE.TABLE. Put a name that holds a dot in backticks", text)
		}
		c.wanted = append(c.wanted, name)
	}
	return nil
}

func (c *checker) run(ctx context.Context, t *target) (checkResult, error) {
	leader := t.cluster.Status.Leader
	if leader == "" {
		return checkResult{}, errors.Errorf("the cluster has no leader to compare with: see `%s`", t.commandLine("status"))
	}
	pools := map[string]*sql.DB{}
	followers := slices.DeleteFunc(t.memberNames(), func(pod string) bool { return pod == leader })
	for _, pod := range append([]string{leader}, followers...) {
		pool, err := t.openAsRoot(ctx, pod)
		if err != nil {
			return checkResult{}, err
		}
		defer pool.Close()
		pools[pod] = pool
	}
	// Logging in first reports a missing right at once. The comparison would retry until its timeout.
	loginCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := pools[leader].PingContext(loginCtx); err != nil {
		return checkResult{}, errors.Wrapf(err, "logging in to %s as root", leader)
	}
	return c.compareAll(ctx, t, followers, pools)
}

// openAsRoot returns a pool that connects to a member when it is first used.
func (t *target) openAsRoot(ctx context.Context, pod string) (*sql.DB, error) {
	login, err := t.rootCredentials(ctx)
	if err != nil {
		return nil, err
	}
	dial := func(ctx context.Context) (net.Conn, error) { return t.conn.dial(ctx, pod, protocol.MysqlPort) }
	return compare.Open(dial, login.Username, login.Password)
}

// compareAll compares every follower with the leader at the same time. pools has an entry for each member.
func (c *checker) compareAll(ctx context.Context, t *target, followers []string, pools map[string]*sql.DB) (checkResult, error) {
	leader := t.cluster.Status.Leader
	var source protocol.Source
	if t.isStandby() {
		var err error
		if source, err = t.source(ctx); err != nil {
			return checkResult{}, err
		}
	}
	outcomes := make([]followerOutcome, len(followers), len(followers)+1)
	var work sync.WaitGroup
	if source.Server != nil {
		outcomes = append(outcomes, followerOutcome{})
		work.Go(func() { outcomes[len(followers)] = c.compareWithSource(ctx, t, *source.Server, pools[leader]) })
	}
	for i, pod := range followers {
		pair := compare.Pair{Source: pools[leader], Copy: pools[pod], Timeout: c.timeout, Progress: func(rows int64) { c.rows.Add(rows) }}
		work.Go(func() {
			outcomes[i].pod = pod
			outcomes[i].results, outcomes[i].err = c.comparePair(ctx, pair, func(compare.Name) bool { return true })
		})
	}
	c.showProgress(work.Wait)
	return summarize(t.cluster, outcomes), c.requireWanted(outcomes)
}

// followerOutcome holds a result for each of a follower's databases and tables, or the error that kept them from being listed.
type followerOutcome struct {
	pod string
	// source is the address that a standby's leader was compared with. It is empty for a follower.
	source  string
	results []compare.Result
	err     error
}

func (c *checker) comparePair(ctx context.Context, pair compare.Pair, isCopied func(compare.Name) bool) (results []compare.Result, err error) {
	names, err := pair.Names(ctx)
	names = slices.DeleteFunc(names, func(name compare.Name) bool { return !c.isWanted(name) || !isCopied(name) })
	c.listed.Add(int64(len(names)))
	pair.Compare(ctx, names, func(result compare.Result) {
		c.done.Add(1)
		results = append(results, result)
	})
	return results, err
}

func (c *checker) isWanted(name compare.Name) bool {
	return len(c.wanted) == 0 || slices.Contains(c.wanted, name) || slices.Contains(c.wanted, compare.Name{Database: name.Database})
}

// showProgress prints the counters at intervals until wait returns.
func (c *checker) showProgress(wait func()) {
	ended := make(chan struct{})
	go func() { wait(); close(ended) }()
	start := time.Now()
	for {
		select {
		case <-ended:
			return
		case <-time.After(progressInterval):
			c.progressf("%4.0fs  %d of %d comparisons done, %d rows equal", time.Since(start).Seconds(), c.done.Load(), c.listed.Load(), c.rows.Load())
		}
	}
}

// requireWanted fails if no member has a name that the flags ask for. Otherwise a misspelled name would pass as equal.
func (c *checker) requireWanted(outcomes []followerOutcome) error {
	for _, name := range c.wanted {
		mayHave := func(o followerOutcome) bool {
			return o.err != nil || slices.ContainsFunc(o.results, func(result compare.Result) bool { return result.Name == name })
		}
		if len(outcomes) > 0 && !slices.ContainsFunc(outcomes, mayHave) {
			return errors.Errorf("no member has %s, or it is one of MySQL's own, which are not compared", printable(name.String()))
		}
	}
	return nil
}
