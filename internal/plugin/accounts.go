package plugin

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/internal/plugin/accounts"
	"risso.dev/mysql-operator/internal/upstream"
)

// manifests is the result of `accounts`. Each of its forms is input for `kubectl apply`.
type manifests struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Items      []runtime.Object `json:"items"`
}

func (m manifests) writeText(w io.Writer) {
	for _, item := range m.Items {
		text, _ := yaml.Marshal(item) // the types always encode
		fmt.Fprintf(w, "---\n%s", text)
	}
}

func (p *plugin) accountsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "accounts [CLUSTER]", Short: "Print a MysqlUser for each account of a standby's source, with its password's hash and its grants", Args: cobra.MaximumNArgs(1),
		Long: "Print a MysqlUser and a Secret for each account of a standby's source. It changes nothing.\n" +
			"The standard error names each account or grant that a MysqlUser cannot express.",
		Example: "  kubectl mysql accounts sample | kubectl apply --server-side -f -",
	}
	return p.verb(command, func(ctx context.Context, t *target, _ []string) error {
		found, databases, err := t.sourceAccounts(ctx)
		if err != nil {
			return err
		}
		converter, result := accounts.Converter{Cluster: t.cluster, Databases: databases}, manifests{APIVersion: "v1", Kind: "List", Items: []runtime.Object{}}
		for _, user := range converter.Convert(found) {
			if user.Secret != nil {
				result.Items = append(result.Items, user.Secret)
			}
			result.Items = append(result.Items, &user.User)
		}
		for _, remark := range converter.Remarks {
			p.progressf("Warning: %s.", remark)
		}
		return p.print(result)
	})
}

// sourceAccounts leaves out the account that the standby reads with, since it needs none of that name itself.
func (t *target) sourceAccounts(ctx context.Context) (found []upstream.Account, databases []string, err error) {
	source, err := t.source(ctx)
	if !t.isStandby() || err == nil && source.Server == nil {
		err = errors.New("the cluster follows no server. Accounts are read from the one in spec.replicateFrom.server")
	}
	if err != nil {
		return nil, nil, err
	}
	pool, err := t.openSource(ctx, *source.Server)
	if err != nil {
		return nil, nil, err
	}
	defer pool.Close()
	if found, err = upstream.Accounts(ctx, pool); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	rows, err := upstream.Table(ctx, pool, "SHOW DATABASES")
	for _, row := range rows {
		databases = append(databases, row["Database"])
	}
	return slices.DeleteFunc(found, func(account upstream.Account) bool { return account.User == source.Server.User }), databases, err
}
