package harness

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

// resolverConfig resolves names as a pod does, with the sandbox's DNS server and its cluster domain.
const resolverConfig = "nameserver 10.77.0.1\nsearch sandbox.test\noptions ndots:5\n"

// Driver is one of the programs in test/drivers. Each uses a real MySQL driver, and knows only a binding Secret.
type Driver struct {
	Name         string
	command, env []string
}

// Drivers returns all of them.
func (s *Sandbox) Drivers(t *testing.T) []Driver {
	t.Helper()
	source := func(name string) string { return filepath.Join(s.repository, "test", "drivers", name) }
	goProgram := filepath.Join(t.TempDir(), "go-driver")
	testkit.Must(run("", "go", "build", "-C", source("go"), "-buildvcs=false", "-o", goProgram, "."))(t)

	// Debian's packages are only unpacked, so each runtime is told where their files are.
	php := inTool(t, tools.PHP, "bin/php.default")
	phpCommand := []string{php, "-n", "-d", "display_errors=stderr"}
	for _, extension := range []string{"mysqlnd", "pdo", "pdo_mysql"} {
		phpCommand = append(phpCommand, "-d", "extension="+unpacked(t, tools.PHP, "usr/lib/php/*/"+extension+".so"))
	}
	var jars []string
	for _, jar := range []string{"mariadb-java-client", "HikariCP", "slf4j-api", "slf4j-nop"} {
		jars = append(jars, unpacked(t, tools.JDBC, "usr/share/java/"+jar+".jar"))
	}
	return []Driver{
		{"django", []string{inTool(t, tools.Django, "bin/python3"), source("django_app.py")}, []string{
			"PYTHONPATH=" + unpacked(t, tools.Django, "usr/lib/python3/dist-packages"),
			"LD_LIBRARY_PATH=" + unpacked(t, tools.Django, "usr/lib/*-linux-gnu"),
			"MARIADB_PLUGIN_DIR=" + unpacked(t, tools.Django, "usr/lib/*-linux-gnu/libmariadb3/plugin"),
		}},
		{"mysql2", []string{inTool(t, tools.Mysql2, "bin/node"), source("mysql2_app.js")}, []string{"NODE_PATH=" + inTool(t, tools.Mysql2, "lib/node_modules")}},
		{"jdbc", []string{inTool(t, tools.Java, "bin/java"), "-Dfile.encoding=UTF-8", "-cp", strings.Join(jars, ":"), source("JdbcApp.java")}, nil},
		{"php", append(phpCommand, source("pdo_app.php")), []string{"LD_LIBRARY_PATH=" + unpacked(t, tools.PHP, "usr/lib/*-linux-gnu")}},
		{"go", []string{goProgram}, nil},
	}
}

func inTool(t *testing.T, tool, path string) string {
	t.Helper()
	bin, err := tools.Bin(tool)
	Must(t, err)
	return filepath.Join(bin, "..", path)
}

// unpacked finds a file of a Debian tool. A package that the host already had was not unpacked again.
func unpacked(t *testing.T, tool, pattern string) string {
	t.Helper()
	for _, root := range []string{inTool(t, tool, "root"), "/"} {
		if found, _ := filepath.Glob(filepath.Join(root, pattern)); len(found) > 0 { // the patterns are well formed
			return found[0]
		}
	}
	t.Fatalf("neither %s nor the host has %s", tool, pattern)
	return ""
}

// Application is a running Driver, with its pool of connections.
type Application struct {
	Driver
	statements io.Writer
	answers    chan string
}

// Start runs the driver with this Secret as files, as a pod would mount it. It ends with the test.
func (d Driver) Start(t *testing.T, binding map[string][]byte) *Application {
	t.Helper()
	directory, resolver := t.TempDir(), filepath.Join(t.TempDir(), "resolv.conf")
	for key, value := range binding {
		Must(t, os.WriteFile(filepath.Join(directory, key), value, 0o600))
	}
	Must(t, os.WriteFile(resolver, []byte(resolverConfig), 0o600))
	// The mount is in a namespace of the program's own, so the host's resolver stays as it is.
	command := exec.CommandContext(t.Context(), "unshare", append([]string{
		"--mount", "--propagation=private", "sh", "-c", `mount --bind "$0" /etc/resolv.conf && exec "$@"`, resolver,
	}, d.command...)...)
	complaints := &testkit.Log{}
	command.Env, command.Stderr = append([]string{"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "BINDING=" + directory}, d.env...), complaints
	statements, output := testkit.Must(command.StdinPipe())(t), testkit.Must(command.StdoutPipe())(t)
	Must(t, command.Start())
	a := &Application{Driver: d, statements: statements, answers: make(chan string, 1)}
	go func() {
		defer close(a.answers)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			a.answers <- lines.Text()
		}
	}()
	t.Cleanup(func() {
		_ = command.Wait() // the end of the test's context has killed it
		if t.Failed() && complaints.String() != "" {
			t.Logf("%s wrote:\n%s", d.Name, complaints)
		}
	})
	return a
}

// Exec has the application run a statement of one line, once. For "transact", it runs a transaction in its own way.
func (a *Application) Exec(t *testing.T, statement string) error {
	t.Helper()
	err := a.try(statement)
	if errors.Is(err, errNoAnswer) {
		t.Fatal(err)
	}
	return err
}

var errNoAnswer = errors.New("it has ended, or does not answer")

func (a *Application) try(statement string) error {
	if _, err := fmt.Fprintln(a.statements, statement); err != nil {
		return errors.Wrap(errNoAnswer, a.Name)
	}
	select {
	case answer, running := <-a.answers:
		if answer == "ok" {
			return nil
		}
		if running {
			return errors.Errorf("%s: %s", a.Name, answer)
		}
	case <-time.After(statementTimeout):
	}
	return errors.Wrap(errNoAnswer, a.Name)
}
