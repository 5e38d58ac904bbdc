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

// MendArchiveTables creates an empty data file for each ARCHIVE table that has none. A clone leaves such tables without
// one, and then every statement on them except DROP fails, in the applier too. mysqld must be read-only, and have no
// clients.
func (v *Volume) MendArchiveTables(ctx context.Context, client *mysql.Client) error {
	scratch := "risso_" + strings.ToLower(rand.Text())
	return client.Tables.WithArchiveStandIns(ctx, scratch, func() error {
		data := os.DirFS(v.DataDir())
		namesakes, _ := fs.Glob(data, scratch+"/*.ARZ") // both patterns are well-formed
		neighbors, _ := fs.Glob(data, "*/"+scratch+".ARZ")
		if len(namesakes) != 1 || len(neighbors) != 1 {
			return errors.New("mysqld has not made the files of a new ARCHIVE table")
		}
		path := v.dataPath(filepath.Join(filepath.Dir(neighbors[0]), filepath.Base(namesakes[0])))
		if exists(path) {
			return nil
		}
		// The file of an empty ARCHIVE table is the same whatever the table's columns are.
		empty, err := fs.ReadFile(data, namesakes[0])
		if err != nil {
			return errors.WithStack(err)
		}
		return durable.Replace(path, empty)
	})
}
