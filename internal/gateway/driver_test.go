package gateway_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

var driverSuite = flag.Bool("driver-suite", false, "run go-sql-driver/mysql's own tests through the gateway, which takes minutes")

// testDriverSuite runs the driver's tests directly, and then through the gateway. The second time the gateway asks for
// the password, so that it follows every session to the end.
func testDriverSuite(t *testing.T, s *servers) {
	if !*driverSuite {
		t.Skip("make gateway runs this")
	}
	c := newCluster(t, s)
	binary := filepath.Join(t.TempDir(), "driver.test")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", binary, "github.com/go-sql-driver/mysql").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	testkit.Exec(t, s.pair.root, "CREATE USER suite IDENTIFIED BY 'pw'; GRANT ALL ON *.* TO suite WITH GRANT OPTION; CREATE DATABASE gotest")
	direct := runDriverSuite(t, binary, s.pair.address)
	if direct["TestCRUD"].action != "pass" {
		t.Fatalf("the suite has not reached the server: %s", direct["TestCRUD"].output)
	}
	for _, rsaLogin := range []bool{false, true} {
		c.change(func() { c.settings.RSALogin = rsaLogin })
		c.handOver()
		through, passed := runDriverSuite(t, binary, c.writes), 0
		for name, outcome := range direct {
			if outcome.action != "pass" {
				t.Logf("directly, %s ends in %q", name, outcome.action)
			} else if passed++; through[name].action != "pass" {
				t.Errorf("with rsaLogin %t, %s ends in %q:\n%s", rsaLogin, name, through[name].action, through[name].output)
			}
		}
		t.Logf("with rsaLogin %t: compared %d tests that pass directly", rsaLogin, passed)
	}
}

type outcome struct{ action, output string }

func runDriverSuite(t *testing.T, binary, address string) map[string]outcome {
	// The test that is skipped dials an address on the internet, and never the server.
	command := exec.CommandContext(t.Context(), "go", "tool", "test2json", binary, "-test.v=test2json", "-test.timeout=10m", "-test.skip=^TestConnectorReturnsTimeout$")
	command.Env = append(os.Environ(), "MYSQL_TEST_USER=suite", "MYSQL_TEST_PASS=pw", "MYSQL_TEST_ADDR="+address, "MYSQL_TEST_CONCURRENT=1")
	output, _ := command.Output() // each test's outcome is in there
	outcomes := map[string]outcome{}
	for events := json.NewDecoder(bytes.NewReader(output)); events.More(); {
		var event struct{ Action, Test, Output string }
		testkit.Check(t, events.Decode(&event))
		o := outcomes[event.Test]
		o.output += event.Output
		if event.Action == "pass" || event.Action == "fail" || event.Action == "skip" {
			o.action = event.Action
		}
		outcomes[event.Test] = o
	}
	if ending := outcomes[""].output; !strings.HasSuffix(ending, "PASS\n") && !strings.HasSuffix(ending, "FAIL\n") {
		t.Fatalf("the suite has not run to its end:\n%s", output[max(len(output)-6000, 0):])
	}
	delete(outcomes, "")
	return outcomes
}

// runClient runs one statement with MySQL's own client.
func (c *cluster) runClient(t *testing.T, sql string, arguments ...string) string {
	host, port, err := net.SplitHostPort(c.writes)
	testkit.Check(t, err)
	command := exec.CommandContext(bounded(t), filepath.Join(testkit.Must(tools.Bin(tools.Mysql(c.release)))(t), "mysql"),
		append([]string{"--no-defaults", "--host=" + host, "--port=" + port, "--user=app", "--batch", "--skip-column-names"}, arguments...)...)
	command.Env, command.Stdin = append(os.Environ(), "MYSQL_PWD="+appPassword), strings.NewReader(sql)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %.500s", err, output)
	}
	return strings.TrimSpace(string(output))
}
