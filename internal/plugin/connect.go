package plugin

import (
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
	var who account
	var member, statements string
	var builtIn bool
	command := &cobra.Command{
		Use: "connect [CLUSTER] [-- CLIENT-FLAG...]", Short: "Open a SQL session on the leader, through the API server",
		Long: "Forward a local port to the leader, and run your own mysql client on it. Without one on PATH, a small built-in\n" +
			"client reads the statements. The server's image needs no client, and the password is on no command line.",
		Example: "  kubectl mysql connect sample\n  kubectl mysql connect sample --root -e 'SHOW DATABASES'\n  kubectl mysql connect sample < schema.sql",
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return cobra.MaximumNArgs(1)(command, args)
		},
	}
	who.addFlags(command)
	command.Flags().StringVar(&member, "member", "", "this member, and not the leader")
	command.Flags().StringVarP(&statements, "execute", "e", "", "run these statements, and end")
	command.Flags().BoolVar(&builtIn, "built-in", false, "use the built-in client, as --output does, even if mysql is on PATH")
	completeFlag(command, "member", p.completeMembers)
	return p.verb(command, func(command *cobra.Command, t *target, clientArgs []string) error {
		pod, err := t.memberOrLeader(member)
		if err != nil {
			return err
		}
		login, err := t.credentials(command.Context(), who)
		if err != nil {
			return err
		}
		address, closeTunnel, err := t.forward(command.Context(), pod, protocol.MysqlPort)
		if err != nil {
			return err
		}
		defer closeTunnel()
		client, err := exec.LookPath("mysql")
		switch {
		case err == nil && !builtIn && p.format == "":
			if statements != "" {
				// Not as an argument, since a statement may hold a password too.
				p.In = strings.NewReader(statements)
			}
			return p.runClient(command.Context(), client, address, login, clientArgs)
		case len(clientArgs) > 0:
			return errors.New("the flags after -- are for a mysql client on PATH. The built-in one takes --execute, or its input")
		}
		return p.runShell(command.Context(), address, login, statements)
	})
}

func (t *target) memberOrLeader(member string) (string, error) {
	if member != "" {
		return t.member(member)
	}
	if t.cluster.Status.Leader == "" {
		return "", errors.Errorf("the cluster has no leader: see `%s`, or choose a --member", t.command("status"))
	}
	return t.cluster.Status.Leader, nil
}

var optionEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// runClient hands the login over in an option file that only this user can read.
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
	text := "[client]\ndefault-character-set=utf8mb4\n"
	for _, option := range [][2]string{{"user", login.Username}, {"password", login.Password}, {"database", login.Database}} {
		if option[1] != "" {
			text += fmt.Sprintf("%s=\"%s\"\n", option[0], optionEscaper.Replace(option[1]))
		}
	}
	if _, err := file.WriteString(text); err != nil {
		return errors.Wrap(err, "writing the client's option file")
	}
	if err := file.Close(); err != nil {
		return errors.Wrap(err, "writing the client's option file")
	}
	// The address is on the command line, where no ~/.mylogin.cnf can send the session to another server.
	args = append([]string{"--defaults-file=" + file.Name(), "--protocol=TCP", "--host=" + host, "--port=" + port}, args...)
	// Ctrl-C is the client's, which ends a statement with it.
	session := exec.CommandContext(context.WithoutCancel(ctx), client, args...)
	session.Stdin, session.Stdout, session.Stderr = p.In, p.Out, p.ErrOut
	return errors.Wrap(session.Run(), "mysql")
}
