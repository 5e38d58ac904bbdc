package plugin

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"risso.dev/mysql-operator/internal/protocol"
)

func (p *plugin) connectCommand() *cobra.Command {
	var account accountFlags
	var member, statements string
	var builtIn bool
	command := &cobra.Command{
		Use: "connect [CLUSTER] [-- CLIENT-FLAG...]", Short: "Open a SQL session on the leader, through the API server",
		Long: "Forward a local port to the leader, and run your own mysql client on it. If there is none on PATH, a small built-in\n" +
			"client reads the statements. The server's image needs no client, and the password never appears on a command line.",
		Example: "  kubectl mysql connect sample\n  kubectl mysql connect sample --root -e 'SHOW DATABASES'\n  kubectl mysql connect sample < schema.sql",
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return cobra.MaximumNArgs(1)(command, args)
		},
	}
	account.addTo(command)
	command.Flags().StringVar(&member, "member", "", "connect to this member instead of the leader")
	command.Flags().StringVarP(&statements, "execute", "e", "", "run these statements and exit")
	command.Flags().BoolVar(&builtIn, "built-in", false, "use the built-in client even if mysql is on PATH; --output implies this")
	completeFlag(command, "member", p.completeMembers)
	return p.verb(command, func(ctx context.Context, t *target, clientArgs []string) error {
		pod, err := t.memberOrLeader(member)
		if err != nil {
			return err
		}
		login, err := t.credentials(ctx, account)
		if err != nil {
			return err
		}
		client, err := exec.LookPath("mysql")
		if err != nil || builtIn || p.format != asText {
			if len(clientArgs) > 0 {
				return errors.New("the flags after -- are for a mysql client on PATH. The built-in one takes --execute, or its input")
			}
			return p.runShell(ctx, func(ctx context.Context) (net.Conn, error) { return t.conn.dial(ctx, pod, protocol.MysqlPort) }, login, statements)
		}
		address, closeTunnel, err := t.conn.forward(ctx, pod, protocol.MysqlPort)
		if err != nil {
			return err
		}
		defer closeTunnel()
		if statements != "" {
			// The statements go to the standard input and not on the command line, because they may hold a password.
			p.In = strings.NewReader(statements)
		}
		return p.runClient(ctx, client, address, login, clientArgs)
	})
}

// memberOrLeader resolves the value of --member. If that is empty, it returns the leader.
func (t *target) memberOrLeader(member string) (string, error) {
	if member != "" {
		return t.resolveMember(member)
	}
	if t.cluster.Status.Leader == "" {
		return "", errors.Errorf("the cluster has no leader: see `%s`, or choose a --member", t.commandLine("status"))
	}
	return t.cluster.Status.Leader, nil
}

var optionEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// optionFile returns the text of a MySQL option file that logs in with these credentials.
func optionFile(login credentials) string {
	text := "[client]\ndefault-character-set=utf8mb4\n"
	for _, option := range []struct{ name, value string }{{"user", login.Username}, {"password", login.Password}, {"database", login.Database}} {
		if option.value != "" {
			text += fmt.Sprintf("%s=\"%s\"\n", option.name, optionEscaper.Replace(option.value))
		}
	}
	return text
}

// runClient runs your mysql client. It passes the login in an option file that only you can read.
func (p *plugin) runClient(ctx context.Context, client, address string, login credentials, args []string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return errors.WithStack(err)
	}
	file, err := os.CreateTemp("", "kubectl-mysql-*.cnf")
	if err != nil {
		return errors.Wrap(err, "writing the client's option file")
	}
	defer os.Remove(file.Name())
	_, writeErr := file.WriteString(optionFile(login))
	closeErr := file.Close()
	if err := cmp.Or(writeErr, closeErr); err != nil {
		return errors.Wrap(err, "writing the client's option file")
	}
	// The address goes on the command line, so that ~/.mylogin.cnf cannot override it and send the session to another server.
	args = append([]string{"--defaults-file=" + file.Name(), "--protocol=TCP", "--host=" + host, "--port=" + port}, args...)
	// Ctrl-C cancels ctx, but must not kill the client, which uses Ctrl-C to interrupt a statement.
	session := exec.CommandContext(context.WithoutCancel(ctx), client, args...)
	session.Stdin, session.Stdout, session.Stderr = p.In, p.Out, p.ErrOut
	return errors.Wrap(session.Run(), "mysql")
}
