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
)

const progressInterval = 5 * time.Second

// checker is one run of `check`.
type checker struct {
	*plugin
	databases, tables []string
	patience          time.Duration
	// wanted holds the databases and tables of the flags. Empty is all.
	wanted []compare.Name
	// The counts are over all the followers.
	listed, done, rows atomic.Int64
}

func (p *plugin) checkCommand() *cobra.Command {
	c := &checker{plugin: p}
	command := &cobra.Command{
		Use: "check [CLUSTER]", Short: "Compare each follower's rows with the leader's, while they are in use", Args: cobra.MaximumNArgs(1),
		Long: "Compare each follower's tables with the leader's, in chunks, and name those that differ. It writes nothing.\n" +
			"It exits with 0 only if everything was compared, and is equal.",
		Example: "  kubectl mysql check sample\n  kubectl mysql check sample --database shop --table billing.invoices",
		PreRunE: func(*cobra.Command, []string) error { return c.readFlags() },
	}
	command.Flags().StringArrayVar(&c.databases, "database", nil, "only this database; may be repeated")
	command.Flags().StringArrayVar(&c.tables, "table", nil, "only this DATABASE.TABLE; may be repeated")
	command.Flags().DurationVar(&c.patience, "patience", 30*time.Second, "how long a member may be behind or out of reach")
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		result, err := c.run(command.Context(), t)
		if err != nil {
			return err
		}
		if err := p.print(result); err != nil {
			return err
		}
		return result.failure()
	})
}

func (c *checker) readFlags() error {
	if c.patience <= 0 {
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

func (c *checker) run(ctx context.Context, t *target) (checked, error) {
	leader := t.cluster.Status.Leader
	if leader == "" {
		return checked{}, errors.Errorf("the cluster has no leader to compare with: see `%s`", t.command("status"))
	}
	login, err := t.rootCredentials(ctx)
	if err != nil {
		return checked{}, err
	}
	pools := map[string]*sql.DB{}
	followers := slices.DeleteFunc(t.memberNames(), func(pod string) bool { return pod == leader })
	for _, pod := range append([]string{leader}, followers...) {
		dial := func(ctx context.Context) (net.Conn, error) { return t.dialMysql(ctx, pod) }
		if pools[pod], err = compare.Open(dial, login.Username, login.Password); err != nil {
			return checked{}, err
		}
		defer pools[pod].Close()
	}
	// A right that the user lacks is told at once, and not after all the patience.
	connecting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := pools[leader].PingContext(connecting); err != nil {
		return checked{}, errors.Wrapf(err, "logging in to %s as root", leader)
	}
	return c.compareAll(ctx, t, followers, pools)
}

// compareAll takes a pool for each member.
func (c *checker) compareAll(ctx context.Context, t *target, followers []string, pools map[string]*sql.DB) (checked, error) {
	leader := t.cluster.Status.Leader
	outcomes := make([]followerOutcome, len(followers))
	var work sync.WaitGroup
	for i, pod := range followers {
		pair := compare.Pair{Source: pools[leader], Copy: pools[pod], Patience: c.patience, Progress: func(rows int64) { c.rows.Add(rows) }}
		work.Go(func() { outcomes[i] = c.compareOne(ctx, pod, pair) })
	}
	c.showProgress(work.Wait)
	return summarize(t, outcomes), c.requireWanted(outcomes)
}

// followerOutcome has either a result for each name, or the reason why there are no names.
type followerOutcome struct {
	pod     string
	results []compare.Result
	err     error
}

func (c *checker) compareOne(ctx context.Context, pod string, pair compare.Pair) followerOutcome {
	names, err := pair.Names(ctx)
	outcome := followerOutcome{pod: pod, err: err}
	names = slices.DeleteFunc(names, func(name compare.Name) bool {
		return len(c.wanted) > 0 && !slices.Contains(c.wanted, name) && !slices.Contains(c.wanted, compare.Name{Database: name.Database})
	})
	c.listed.Add(int64(len(names)))
	pair.Compare(ctx, names, func(result compare.Result) {
		c.done.Add(1)
		outcome.results = append(outcome.results, result)
	})
	return outcome
}

func (c *checker) showProgress(wait func()) {
	ended := make(chan struct{})
	go func() { wait(); close(ended) }()
	for start := time.Now(); ; {
		select {
		case <-ended:
			return
		case <-time.After(progressInterval):
			c.tell("%4.0fs  %d of %d comparisons done, %d rows equal", time.Since(start).Seconds(), c.done.Load(), c.listed.Load(), c.rows.Load())
		}
	}
}

// requireWanted keeps a misspelled name from passing as equal.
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
