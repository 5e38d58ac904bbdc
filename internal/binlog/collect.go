package binlog

import (
	"io"
	"os"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Collect writes the wanted transactions as one binlog that mysqlbinlog can read, and returns those that it wrote. It
// leaves out transactions that have been purged, and those that would take the output beyond limit bytes.
func Collect(indexPath string, wanted gtid.Set, limit int64, to io.Writer) (gtid.Set, error) {
	paths, err := Files(indexPath)
	if err != nil {
		return gtid.Set{}, err
	}
	// The search starts at the newest file, because the wanted transactions are almost always there.
	var files []excerpt
	var found gtid.Set
	for _, path := range slices.Backward(paths) {
		if found.Contains(wanted) {
			break
		}
		file, err := locate(path, wanted, limit)
		if err != nil {
			return gtid.Set{}, errors.Wrapf(err, "reading %s", path)
		}
		if len(file.ranges) > 0 {
			files, found, limit = append(files, file), found.Union(file.gtids), limit-file.size
		}
	}
	if len(files) > 0 {
		if _, err := io.WriteString(to, magic); err != nil {
			return gtid.Set{}, errors.WithStack(err)
		}
	}
	for _, file := range slices.Backward(files) {
		if err := file.copyTo(to); err != nil {
			return gtid.Set{}, errors.Wrapf(err, "copying from %s", file.path)
		}
	}
	return found, nil
}

// excerpt locates some complete transactions in one file.
type excerpt struct {
	path     string
	preamble []byte
	ranges   []byteRange
	gtids    gtid.Set
	size     int64
}

type byteRange struct{ from, to int64 }

// locate finds the wanted transactions in one file, up to limit bytes.
func locate(path string, wanted gtid.Set, limit int64) (excerpt, error) {
	file, err := os.Open(path)
	if err != nil {
		return excerpt{}, errors.WithStack(err)
	}
	defer closeUnchanged(file)
	events, err := newReader(file)
	if err != nil {
		return excerpt{}, err
	}
	found := excerpt{path: path, preamble: events.preamble, size: int64(len(events.preamble))}
	unwanted := notIn(wanted)
	var open byteRange
	var openID gtid.Set
	for {
		e, err := events.next()
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return excerpt{}, err
		}
		if !ended && !e.startsTransaction() && e.kind != rotateEvent && e.kind != stopEvent {
			open.to = e.end
			continue
		}
		if !openID.IsEmpty() && found.size+open.to-open.from <= limit {
			found.add(open, openID)
		}
		if ended || !e.startsTransaction() {
			return found, nil
		}
		id, err := e.transactionID()
		if err != nil {
			return excerpt{}, err
		}
		open, openID = byteRange{e.offset, e.end}, gtid.Set{}
		if !unwanted.matches(id) {
			openID = id.set()
		}
	}
}

func (e *excerpt) add(next byteRange, id gtid.Set) {
	e.gtids, e.size = e.gtids.Union(id), e.size+next.to-next.from
	if last := len(e.ranges) - 1; last >= 0 && e.ranges[last].to == next.from {
		e.ranges[last].to = next.to
	} else {
		e.ranges = append(e.ranges, next)
	}
}

// copyTo writes the excerpt. It starts with the file's own format description, because checksums may be on in one file
// and off in the next.
func (e *excerpt) copyTo(to io.Writer) error {
	file, err := os.Open(e.path)
	if err != nil {
		return errors.WithStack(err)
	}
	defer closeUnchanged(file)
	if _, err := to.Write(e.preamble[len(magic):]); err != nil {
		return errors.WithStack(err)
	}
	for _, part := range e.ranges {
		if _, err := io.Copy(to, io.NewSectionReader(file, part.from, part.to-part.from)); err != nil {
			return errors.WithStack(err)
		}
	}
	return nil
}
