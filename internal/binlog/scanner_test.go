package binlog_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/test/tools"
)

// growing is a file of which only the start has been written.
type growing struct {
	content []byte
	size    int64
}

func (g *growing) ReadAt(into []byte, at int64) (int, error) {
	return bytes.NewReader(g.content[:g.size]).ReadAt(into, at)
}

// TestScannerOnGrowingFile stops the writer at every byte. The scanner must copy a transaction completely or fail, and
// never return part of one.
func TestScannerOnGrowingFile(t *testing.T) {
	for _, version := range tools.MysqlVersions() {
		content := read(t, "testdata/"+version+".binlog")
		var starts []int64
		for at, event := range split(content) {
			if event[4] == gtidType || event[4] == taggedType {
				starts = append(starts, int64(at))
			}
		}
		starts = append(starts, int64(len(content)))

		for i, start := range starts[:len(starts)-1] {
			end := starts[i+1]
			for size := start; size <= end; size++ {
				file := &growing{content, size}
				scanner, _, err := binlog.ScanFile(file)
				must(t, err)
				scanner.MoveTo(start)
				if _, err := scanner.Peek(); errors.Is(err, io.EOF) {
					file.size = end
				}
				var copied bytes.Buffer
				err = scanner.Copy(&copied)
				whole := err == nil && bytes.Equal(copied.Bytes(), content[start:end]) && scanner.Offset() == end
				if file.size == end && !whole || file.size < end && !errors.Is(err, binlog.ErrIncomplete) {
					t.Fatalf("%s, with %d bytes of the transaction from %d to %d: copied %d, %v", version, size, start, end, copied.Len(), err)
				}
			}
		}
	}
}
