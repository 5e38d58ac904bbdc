package plugin

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"
	"golang.org/x/term"
)

const (
	// maxStatementBytes is MySQL's default for max_allowed_packet.
	maxStatementBytes = 64 << 20
	// maxResultBytes limits one result set, which is held in memory so that its columns can be aligned.
	maxResultBytes = 256 << 20
	// cellOverheadBytes is roughly what a cell takes in memory besides its text.
	cellOverheadBytes = 32
)

// runShell is the built-in client. It parses no SQL, and leaves it to the server to tell the statements apart. What you type
// is sent at each line that ends in a semicolon. A script is sent all at once, because its strings and routines may hold such lines.
func (p *plugin) runShell(ctx context.Context, address string, login credentials, statements string) error {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", address, login.Username, login.Password, login.Database
	// The server's certificate is not verified, because it cannot name the tunnel's loopback address. The API server has
	// already made sure that the tunnel leads to the right pod.
	config.TLSConfig, config.MultiStatements, config.Logger = "skip-verify", true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return errors.WithStack(err)
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	loginCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	session, err := pool.Conn(loginCtx)
	if err != nil {
		return errors.Wrapf(err, "logging in as %s", login.Username)
	}
	defer session.Close()

	if file, ok := p.In.(*os.File); ok && statements == "" && term.IsTerminal(int(file.Fd())) {
		return p.runInteractive(ctx, session)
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

// runInteractive reads statements from the terminal until you exit. An SQL error is shown, and the session continues.
func (p *plugin) runInteractive(ctx context.Context, session *sql.Conn) error {
	p.progressf("This is the built-in client. End a statement with ; and leave with exit.")
	lines := make(chan string)
	go func() {
		defer close(lines)
		input := bufio.NewScanner(p.In)
		input.Buffer(nil, maxStatementBytes)
		for input.Scan() {
			lines <- input.Text()
		}
	}()
	pending := "" // This holds the lines of a statement that has not ended yet.
	for {
		prompt := "mysql> "
		if pending != "" {
			prompt = "    -> "
		}
		fmt.Fprint(p.ErrOut, prompt)
		select {
		case <-ctx.Done():
			return nil
		case line, open := <-lines:
			if !open || pending == "" && isExitCommand(line) {
				return nil
			}
			pending = strings.TrimLeft(pending+line+"\n", " \t\n")
			if !strings.HasSuffix(strings.TrimSpace(line), ";") {
				continue
			}
		}
		err := p.execute(ctx, session, pending)
		if errors.As(err, new(*mysql.MySQLError)) {
			p.progressf("%v", err)
		} else if err != nil {
			return errors.Wrap(err, "the session has ended, as it does when the leader changes")
		}
		pending = ""
	}
}

func isExitCommand(line string) bool {
	word := strings.ToLower(strings.Trim(line, "; \t"))
	return word == "exit" || word == "quit" || word == `\q`
}

// resultSet holds the rows that one statement returned. A nil cell is NULL.
type resultSet struct {
	Columns []string    `json:"columns"`
	Rows    [][]*string `json:"rows"`
}

var cellEscaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`)

func (r resultSet) writeText(w io.Writer) {
	lines := newTabWriter(w)
	line := func(cells []string) {
		for i, cell := range cells {
			cells[i] = printable(cellEscaper.Replace(cell))
		}
		fmt.Fprintln(lines, strings.Join(cells, "\t"))
	}
	line(r.Columns)
	for _, row := range r.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = "NULL"
			if cell != nil {
				cells[i] = *cell
			}
		}
		line(cells)
	}
	_ = lines.Flush() // Writing to memory cannot fail.
}

// execute runs the statements and prints their results. It stops at the first statement that fails.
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
		result, err := readResultSet(rows)
		if err == nil && len(result.Columns) > 0 {
			err = p.print(result)
		}
		if err != nil {
			return err
		}
	}
	return errors.WithStack(rows.Err())
}

func readResultSet(rows *sql.Rows) (result resultSet, err error) {
	result.Rows = [][]*string{}
	result.Columns, err = rows.Columns()
	if err != nil {
		return result, errors.WithStack(err)
	}
	size := 0
	for rows.Next() {
		row, destinations := make([]*string, len(result.Columns)), make([]any, len(result.Columns))
		for i := range row {
			destinations[i] = &row[i]
		}
		if err := rows.Scan(destinations...); err != nil {
			return result, errors.WithStack(err)
		}
		for _, cell := range row {
			size += cellOverheadBytes
			if cell != nil {
				size += len(*cell)
			}
		}
		result.Rows = append(result.Rows, row)
		if size > maxResultBytes {
			return result, errors.Errorf("the result has over %d MiB: add a LIMIT, or install the mysql client", maxResultBytes>>20)
		}
	}
	return result, errors.WithStack(rows.Err())
}
