package plugin

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"
	"golang.org/x/term"
)

const (
	// maxStatementBytes is MySQL's own default for a packet.
	maxStatementBytes = 64 << 20
	maxResultBytes    = 256 << 20
)

// runShell is the built-in client. It leaves it to the server to tell the statements apart. A person's input is sent
// at each line that ends in a semicolon, and a script's all at once, since its strings and routines may hold such lines.
func (p *plugin) runShell(ctx context.Context, address string, login credentials, statements string) error {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", address, login.Username, login.Password, login.Database
	// The API server has vouched for the other end, whose certificate cannot name this host's loopback.
	config.TLSConfig, config.MultiStatements, config.Logger = "skip-verify", true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return errors.WithStack(err)
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	connecting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	session, err := pool.Conn(connecting)
	if err != nil {
		return errors.Wrapf(err, "logging in as %s", login.Username)
	}
	defer session.Close()

	if file, ok := p.In.(*os.File); ok && statements == "" && term.IsTerminal(int(file.Fd())) {
		return p.converse(ctx, session)
	}
	if statements == "" {
		script, err := io.ReadAll(io.LimitReader(p.In, maxStatementBytes+1))
		if err != nil {
			return errors.Wrap(err, "reading the input")
		}
		if len(script) > maxStatementBytes {
			return errors.Errorf("the input has over %d MiB: for a dump, install the mysql client", maxStatementBytes>>20)
		}
		statements = string(script)
	}
	return p.execute(ctx, session, statements)
}

func (p *plugin) converse(ctx context.Context, session *sql.Conn) error {
	p.tell("This is the built-in client. End a statement with ; and leave with exit.")
	lines := make(chan string)
	go func() {
		defer close(lines)
		input := bufio.NewScanner(p.In)
		for input.Buffer(nil, maxStatementBytes); input.Scan(); {
			lines <- input.Text()
		}
	}()
	for pending := ""; ; {
		fmt.Fprint(p.ErrOut, map[bool]string{true: "mysql> ", false: "    -> "}[pending == ""])
		select {
		case <-ctx.Done():
			return nil
		case line, open := <-lines:
			if word := strings.ToLower(strings.Trim(line, "; \t")); !open || pending == "" && (word == "exit" || word == "quit" || word == `\q`) {
				return nil
			}
			if pending = strings.TrimLeft(pending+line+"\n", " \t\n"); !strings.HasSuffix(strings.TrimSpace(line), ";") {
				continue
			}
		}
		if err := p.execute(ctx, session, pending); errors.As(err, new(*mysql.MySQLError)) {
			p.tell("%v", err)
		} else if err != nil {
			return errors.Wrap(err, "the session has ended, as it does when the leader changes")
		}
		pending = ""
	}
}

// table is one result of a statement. A NULL is nil.
type table struct {
	Columns []string    `json:"columns"`
	Rows    [][]*string `json:"rows"`
}

var cellEscaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`)

func (t table) writeText(w io.Writer) {
	lines := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(cells []string) {
		for i, cell := range cells {
			cells[i] = printable(cellEscaper.Replace(cell))
		}
		fmt.Fprintln(lines, strings.Join(cells, "\t"))
	}
	line(t.Columns)
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = "NULL"; cell != nil {
				cells[i] = *cell
			}
		}
		line(cells)
	}
	_ = lines.Flush() // it writes to memory
}

// execute stops at the first statement that fails.
func (p *plugin) execute(ctx context.Context, session *sql.Conn, statements string) error {
	if strings.TrimSpace(statements) == "" {
		return nil
	}
	rows, err := session.QueryContext(ctx, statements)
	if err != nil {
		return errors.WithStack(err)
	}
	defer rows.Close()
	for more := true; more; more = rows.NextResultSet() {
		result, err := readTable(rows)
		if err == nil && len(result.Columns) > 0 {
			err = p.print(result)
		}
		if err != nil {
			return err
		}
	}
	return errors.WithStack(rows.Err())
}

func readTable(rows *sql.Rows) (result table, err error) {
	result.Rows = [][]*string{}
	if result.Columns, err = rows.Columns(); err != nil {
		return result, errors.WithStack(err)
	}
	for size := 0; rows.Next(); {
		row, places := make([]*string, len(result.Columns)), make([]any, len(result.Columns))
		for i := range row {
			places[i] = &row[i]
		}
		if err := rows.Scan(places...); err != nil {
			return result, errors.WithStack(err)
		}
		for _, cell := range row {
			if size += 32; cell != nil {
				size += len(*cell)
			}
		}
		if result.Rows = append(result.Rows, row); size > maxResultBytes {
			return result, errors.Errorf("the result has over %d MiB: add a LIMIT, or install the mysql client", maxResultBytes>>20)
		}
	}
	return result, errors.WithStack(rows.Err())
}
