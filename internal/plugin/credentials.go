package plugin

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// credentials has the keys of a binding Secret.
type credentials struct {
	Host     string `json:"host"`
	Port     string `json:"port"`
	Database string `json:"database,omitempty"`
	Username string `json:"username"`
	Password string `json:"password"`
	URI      string `json:"uri"`
}

func (c credentials) writeText(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range [][2]string{
		{"Host", c.Host}, {"Port", c.Port}, {"Database", c.Database}, {"Username", c.Username}, {"Password", c.Password}, {"URI", c.URI},
	} {
		// Otherwise white space at either end, or a line break, would be copied wrongly.
		if row[1] != strings.TrimSpace(printable(row[1])) {
			row[1] = strconv.Quote(row[1]) + " (quoted; -o json gives it exactly)"
		}
		fmt.Fprintf(table, "%s:\t%s\n", row[0], row[1])
	}
	_ = table.Flush() // it writes to memory
}

// account is the flags that say who to be. kubectl has taken --user.
type account struct {
	root      bool
	mysqlUser string
}

func (a *account) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&a.root, "root", false, "as root, and not as the application")
	command.Flags().StringVar(&a.mysqlUser, "mysql-user", "", "as the account of this MysqlUser")
	command.MarkFlagsMutuallyExclusive("root", "mysql-user")
}

func (p *plugin) credentialsCommand() *cobra.Command {
	var who account
	command := &cobra.Command{
		Use: "credentials [CLUSTER]", Short: "Print how to log in, with the password", Args: cobra.MaximumNArgs(1),
		Example: "  kubectl mysql credentials sample\n  kubectl mysql credentials sample --root -o json",
	}
	who.addFlags(command)
	return p.verb(command, func(command *cobra.Command, t *target, _ []string) error {
		c, err := t.credentials(command.Context(), who)
		if err != nil {
			return err
		}
		return p.print(c)
	})
}

func (t *target) credentials(ctx context.Context, who account) (credentials, error) {
	if who.root {
		return t.rootCredentials(ctx)
	}
	name := t.names.AppSecret()
	if who.mysqlUser != "" {
		var user v1alpha1.MysqlUser
		if err := t.get(ctx, who.mysqlUser, &user); err != nil {
			return credentials{}, errors.WithStack(err)
		}
		if name = user.Status.Binding.Name; name == "" || user.Spec.ClusterName != t.cluster.Name {
			return credentials{}, errors.Errorf("the MysqlUser %s is of another cluster, or has no Secret yet: see `kubectl get mysqluser -o wide`", user.Name)
		}
	}
	data, err := t.secret(ctx, name)
	return credentials{
		Host: string(data["host"]), Port: string(data["port"]), Database: string(data["database"]),
		Username: string(data["username"]), Password: string(data[protocol.AppPasswordKey]), URI: string(data["uri"]),
	}, err
}

func (t *target) rootCredentials(ctx context.Context) (credentials, error) {
	data, err := t.secret(ctx, t.names.SystemSecret())
	c := credentials{
		Host: t.names.LeaderService() + "." + t.namespace + ".svc", Port: strconv.Itoa(protocol.MysqlPort),
		Username: "root", Password: string(data[protocol.RootPasswordKey]),
	}
	c.URI = (&url.URL{Scheme: "mysql", User: url.UserPassword(c.Username, c.Password), Host: net.JoinHostPort(c.Host, c.Port), Path: "/"}).String()
	return c, err
}
