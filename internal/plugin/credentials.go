package plugin

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// credentials is the result of `credentials`. Its JSON has the same keys as a binding Secret.
type credentials struct {
	Host     string `json:"host"`
	Port     string `json:"port"`
	Database string `json:"database,omitempty"`
	Username string `json:"username"`
	Password string `json:"password"`
	URI      string `json:"uri"`
}

func (c credentials) writeText(w io.Writer) {
	table := newTabWriter(w)
	for _, row := range []struct{ label, value string }{
		{"Host", c.Host}, {"Port", c.Port}, {"Database", c.Database}, {"Username", c.Username}, {"Password", c.Password}, {"URI", c.URI},
	} {
		// A value with a line break, or with white space at either end, is quoted so that you do not copy it wrongly.
		if row.value != strings.TrimSpace(printable(row.value)) {
			row.value = strconv.Quote(row.value) + " (quoted; -o json gives it exactly)"
		}
		fmt.Fprintf(table, "%s:\t%s\n", row.label, row.value)
	}
	_ = table.Flush() // Writing to memory cannot fail.
}

// accountFlags choose the MySQL account, which by default is the application's. There is no --user, because kubectl has that flag.
type accountFlags struct {
	root      bool
	mysqlUser string
}

func (a *accountFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&a.root, "root", false, "use the root account instead of the application's")
	command.Flags().StringVar(&a.mysqlUser, "mysql-user", "", "use the account of this MysqlUser")
	command.MarkFlagsMutuallyExclusive("root", "mysql-user")
}

func (p *plugin) credentialsCommand() *cobra.Command {
	var account accountFlags
	command := &cobra.Command{
		Use: "credentials [CLUSTER]", Short: "Print the address, user name and password to log in with", Args: cobra.MaximumNArgs(1),
		Example: "  kubectl mysql credentials sample\n  kubectl mysql credentials sample --root -o json",
	}
	account.addTo(command)
	return p.verb(command, func(ctx context.Context, t *target, _ []string) error {
		c, err := t.credentials(ctx, account)
		if err != nil {
			return err
		}
		return p.print(c)
	})
}

func (t *target) credentials(ctx context.Context, account accountFlags) (credentials, error) {
	if account.root {
		return t.rootCredentials(ctx)
	}
	name := t.names.AppSecret()
	if account.mysqlUser != "" {
		var user v1alpha1.MysqlUser
		if err := t.conn.get(ctx, account.mysqlUser, &user); err != nil {
			return credentials{}, errors.WithStack(err)
		}
		name = user.Status.Binding.Name
		if name == "" || user.Spec.ClusterName != t.cluster.Name {
			return credentials{}, errors.Errorf("the MysqlUser %s is of another cluster, or has no Secret yet: see `kubectl get mysqluser -o wide`", user.Name)
		}
	}
	data, err := t.conn.secretData(ctx, name)
	return credentials{
		Host: string(data["host"]), Port: string(data["port"]), Database: string(data["database"]),
		Username: string(data["username"]), Password: string(data[protocol.AppPasswordKey]), URI: string(data["uri"]),
	}, err
}

func (t *target) rootCredentials(ctx context.Context) (credentials, error) {
	data, err := t.conn.secretData(ctx, t.names.SystemSecret())
	c := credentials{
		Host: t.names.LeaderService() + "." + t.conn.namespace + ".svc", Port: strconv.Itoa(protocol.MysqlPort),
		Username: "root", Password: string(data[protocol.RootPasswordKey]),
	}
	c.URI = (&url.URL{Scheme: "mysql", User: url.UserPassword(c.Username, c.Password), Host: net.JoinHostPort(c.Host, c.Port), Path: "/"}).String()
	return c, err
}
