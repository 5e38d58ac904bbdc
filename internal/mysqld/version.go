package mysqld

import (
	"context"
	"os/exec"
	"regexp"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/version"
)

// Unusable is an error that the image is to blame for: it has no mysqld, or its mysqld is not supported.
type Unusable struct{ error }

var versionLine = regexp.MustCompile(`Ver ([\w.+~-]{1,64})`)

// Version returns mysqld's version, including its build suffix.
func (s Server) Version(ctx context.Context) (string, error) {
	output, err := exec.CommandContext(ctx, s.Binary, "--no-defaults", "--version").Output()
	var exit *exec.ExitError
	if err != nil && (ctx.Err() != nil || errors.As(err, &exit) && !exit.Exited()) {
		return "", errors.Wrap(err, "running mysqld") // it was killed, for example for lack of memory
	}
	if err != nil {
		return "", Unusable{errors.Wrap(err, "running mysqld")}
	}
	match := versionLine.FindSubmatch(output)
	if match == nil {
		return "", Unusable{errors.Errorf("mysqld gives no version: %.100q", output)}
	}
	found, err := version.Parse(string(match[1]))
	if err != nil {
		return "", Unusable{err}
	}
	if isMariaDB, _ := regexp.Match(`(?i)mariadb`, output); isMariaDB || found.Compare(version.Oldest()) < 0 {
		return "", Unusable{errors.Errorf("mysqld is %s, and MySQL or Percona Server %s or later is needed", match[1], version.Oldest())}
	}
	return string(match[1]), nil
}
