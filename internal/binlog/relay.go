package binlog

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/pkg/errors"
)

// RelayWriter joins several binlogs into one relay log, which it writes to To.
//
// It puts a rotate event after each format description, because only that event makes the applier of MySQL 8.0 reset
// its logical clock. The clock's values may restart or repeat from one file to the next, and without a reset the
// applier would stop there with error 1755.
type RelayWriter struct {
	To io.Writer

	size int64
	// head buffers the start of a file while inHead is true, which is until its format description is complete.
	head   []byte
	inHead bool
}

// NextFile must be called before each binlog is written.
func (w *RelayWriter) NextFile() { w.head, w.inHead = nil, true }

// Size returns how many bytes of the relay log have been written.
func (w *RelayWriter) Size() int64 { return w.size }

func (w *RelayWriter) Write(part []byte) (int, error) {
	if !w.inHead {
		return len(part), w.put(part)
	}
	w.head = append(w.head, part...)
	arrived := len(w.head) - len(magic)
	if arrived < headerSize || arrived < int(min(binary.LittleEndian.Uint32(w.head[len(magic)+sizeAt:]), maxFormatSize)) {
		return len(part), nil
	}
	format, err := readFormat(bytes.NewReader(w.head))
	if err != nil {
		return 0, err
	}
	start := format.preamble
	w.inHead = false
	if w.size > 0 {
		start = start[len(magic):]
	}
	return len(part), w.put(slices.Concat(start, format.rotation(), w.head[len(format.preamble):]))
}

func (w *RelayWriter) put(part []byte) error {
	written, err := w.To.Write(part)
	w.size += int64(written)
	return errors.Wrap(err, "writing the relay log")
}

// rotation returns a rotate event that has the format description's time, server ID and end position.
func (f format) rotation() []byte {
	body := append(binary.LittleEndian.AppendUint64(nil, uint64(len(magic))), "archive.000001"...)
	return newEvent(f.preamble[len(magic):], rotateEvent, 0, body, f.checksummed)
}
