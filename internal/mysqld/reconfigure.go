package mysqld

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/mysql"
)

// undoLimit is for putting the old values back, which has to happen also when the time for the change is up.
const undoLimit = 30 * time.Second

// Reconfigured is what came of a change of my.cnf on a running server. It quotes no value.
type Reconfigured struct {
	// Applied names the variables that were changed.
	Applied []string
	// Restart says why the server does not run with the new my.cnf. It then runs with the old one, unless it is Mixed.
	Restart string
	Mixed   bool
}

// Reconfigure makes a server that runs with one my.cnf equal to one started on another, or leaves it as it is.
// After an error nothing has changed, and it may be tried again.
func (s Server) Reconfigure(ctx context.Context, client *mysql.Client, from, to string, memory int64) (Reconfigured, error) {
	change, err := s.readChange(ctx, from, to)
	if err != nil {
		return Reconfigured{}, err
	}
	change.Memory = memory
	if change.Running, err = client.Variables(ctx); err != nil {
		return Reconfigured{}, err
	}
	assignments, obstacle := change.Assignments()
	if obstacle != nil {
		return Reconfigured{Restart: obstacle.Error()}, nil
	}
	var names []string
	var undo []mycnf.Assignment
	for _, assignment := range assignments {
		if dynamic, err := client.IsDynamic(ctx, assignment.Name); err != nil {
			return Reconfigured{}, err
		} else if !dynamic {
			return Reconfigured{Restart: assignment.Name + " is static"}, nil
		}
		names = append(names, assignment.Name)
		undo = append(undo, mycnf.Assignment{Name: assignment.Name, Value: change.Running[assignment.Name]})
	}

	// The pool goes last, so that it is not resized twice for the sake of a value that is refused.
	refused, err := assign(ctx, client, slices.DeleteFunc(slices.Clone(assignments), resizesPool))
	if pool := slices.IndexFunc(assignments, resizesPool); refused == "" && err == nil && pool >= 0 {
		refused, err = assign(ctx, client, assignments[pool:pool+1])
	}
	if refused == "" && err == nil {
		return Reconfigured{Applied: names}, nil
	}
	result := Reconfigured{Restart: "the running server does not take the new value of " + refused}
	if err != nil {
		// The statement may yet take effect, after it was undone.
		result = Reconfigured{Restart: fmt.Sprintf("changing the running server failed: %v", err), Mixed: true}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoLimit)
	defer cancel()
	if refused, err := assign(ctx, client, undo); refused != "" || err != nil {
		result.Mixed = true
	}
	return result, nil
}

func resizesPool(assignment mycnf.Assignment) bool { return assignment.Name == mycnf.PoolSize }

// assign returns a variable that the server would not set as asked, if there is one. What fails gets a second turn,
// because some variables limit each other.
func assign(ctx context.Context, client *mysql.Client, assignments []mycnf.Assignment) (refused string, err error) {
	for range 2 {
		var failed []string
		for _, assignment := range assignments {
			err := client.SetGlobal(ctx, assignment)
			if err == nil && resizesPool(assignment) {
				err = client.AwaitPoolResize(ctx)
			}
			if mysql.IsServerError(err) {
				failed = append(failed, assignment.Name)
			} else if err != nil {
				return "", err
			}
		}
		shown, err := client.Variables(ctx)
		if err != nil {
			return "", err
		}
		assignments = slices.DeleteFunc(slices.Clone(assignments), func(a mycnf.Assignment) bool {
			return a.HoldsIn(shown) && (!a.Default || !slices.Contains(failed, a.Name))
		})
		if len(assignments) == 0 {
			return "", nil
		}
	}
	return assignments[0].Name, nil
}

// readChange has mysqld read both files, in one folder, so that the paths that it derives from that are the same.
func (s Server) readChange(ctx context.Context, from, to string) (change mycnf.Change, err error) {
	scratch, err := os.MkdirTemp(s.TempDir, "read")
	if err != nil {
		return change, errors.WithStack(err)
	}
	defer os.RemoveAll(scratch)
	read := func(myCnf string) (mycnf.File, error) {
		help, err := s.help(ctx, scratch, myCnf)
		if err != nil {
			return mycnf.File{}, err
		}
		return mycnf.Parse(myCnf, help)
	}
	if change.From, err = read(from); err == nil {
		change.To, err = read(to)
	}
	return change, err
}

func (s Server) help(ctx context.Context, scratch, myCnf string) (string, error) {
	args, err := defaultsFile(filepath.Join(scratch, "my.cnf"), myCnf)
	if err != nil {
		return "", err
	}
	shareFileLimit()
	args = append(append(args, forcedArgs()...), "--datadir="+scratch, "--verbose", "--help")
	help, err := exec.CommandContext(ctx, s.Binary, args...).Output()
	return string(help), errors.Wrap(err, "asking mysqld how it reads my.cnf")
}
