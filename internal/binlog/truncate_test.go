package binlog_test

import (
	"bytes"
	"os"
	"testing"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

func TestExtractAndTruncate(t *testing.T) {
	kept, whole := file(insert(1)), file(insert(1), insert(2), insert(3))
	path := write(t, file(insert(1), insert(2), insert(3), id(4), query("BEGIN")))
	tail, err := binlog.FindTail(path, keepFirst)
	must(t, err)

	var extract bytes.Buffer
	must(t, binlog.Extract(path, tail, &extract))
	if want := append(patched(file(), 4+flagsAt, 0), whole[len(kept):]...); !bytes.Equal(extract.Bytes(), want) {
		t.Errorf("the extract is\n%x, want\n%x", extract.Bytes(), want)
	}
	must(t, binlog.Truncate(path, tail))
	if got := read(t, path); !bytes.Equal(got, kept) {
		t.Errorf("truncating left\n%x, want\n%x", got, kept)
	}
}

func TestWrongOrEmptyTailDoesNoHarm(t *testing.T) {
	second := binlog.Tail{Offset: int64(len(file(insert(1)))), GTIDs: gtid.Of(uuidA, "", 2)}
	for name, test := range map[string]struct {
		file      []byte
		tail      binlog.Tail
		wantError string
	}{
		"nothing to truncate": {file(insert(1), insert(2)), binlog.Tail{}, ""},
		"file grew":           {file(insert(1), insert(2), insert(3)), second, "it holds"},
		"already truncated":   {file(insert(1)), second, "it holds"},
		"shorter file":        {file(), second, "it holds"},
		"recovered since":     {patched(file(insert(1), insert(2)), 4+flagsAt, 0), second, "closed or recovered"},
		"not a binlog":        {[]byte("other"), second, "not a binlog"},
		"inside an event":     {file(insert(1), insert(2)), binlog.Tail{Offset: second.Offset + 1, GTIDs: second.GTIDs}, "damaged header"},
		"negative offset":     {file(insert(2)), binlog.Tail{Offset: -1, GTIDs: second.GTIDs}, "no transaction can start"},
	} {
		t.Run(name, func(t *testing.T) {
			path := write(t, test.file)
			var extract bytes.Buffer
			for _, err := range []error{binlog.Extract(path, test.tail, &extract), binlog.Truncate(path, test.tail)} {
				if test.wantError == "" {
					must(t, err)
				} else {
					requireError(t, err, test.wantError)
				}
			}
			if extract.Len() > 0 || !bytes.Equal(read(t, path), test.file) {
				t.Error("something was extracted or truncated")
			}
		})
	}
}

func TestExtractReportsAFailedWrite(t *testing.T) {
	path := write(t, file(insert(2)))
	tail, err := binlog.FindTail(path, keepFirst)
	must(t, err)
	closed, err := os.Create(write(t, nil))
	must(t, err)
	must(t, closed.Close())
	requireError(t, binlog.Extract(path, tail, closed), "already closed")
}
