package mysqld

import (
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/durable"
	"risso.dev/mysql-operator/internal/mysql"
)

// MendArchiveTables gives an empty data file to each ARCHIVE table that has none. A clone leaves them so, and then
// every statement on them but DROP fails, also in an applier. mysqld must be read-only, and have no clients.
func (v *Volume) MendArchiveTables(ctx context.Context, client *mysql.Client) error {
	scratch := "risso_" + strings.ToLower(rand.Text())
	return client.WithArchiveStandIns(ctx, scratch, func() error {
		data := os.DirFS(v.DataDir())
		namesakes, _ := fs.Glob(data, scratch+"/*.ARZ") // both patterns are well-formed
		neighbors, _ := fs.Glob(data, "*/"+scratch+".ARZ")
		if len(namesakes) != 1 || len(neighbors) != 1 {
			return errors.New("mysqld has not made the files of a new ARCHIVE table")
		}
		path := v.data(filepath.Join(filepath.Dir(neighbors[0]), filepath.Base(namesakes[0])))
		if exists(path) {
			return nil
		}
		// An empty file is the same whatever the table's columns.
		empty, err := fs.ReadFile(data, namesakes[0])
		if err != nil {
			return errors.WithStack(err)
		}
		return durable.Replace(path, empty)
	})
}
