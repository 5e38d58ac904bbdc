package binlog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"

	"github.com/pkg/errors"
)

// bufferSize bounds the memory of a reader. A larger event is checked in full, but handed out abridged.
const bufferSize = 256 << 10

// reader streams the events of a binlog that a server wrote, and verifies each.
type reader struct {
	format
	file   io.ReaderAt
	buffer *bufio.Reader
	// trailerSize is the room for a checksum after each event's body.
	trailerSize int
	current     event
	largeBody   []byte
	// moved is set if the events were copied out of another file, whose offsets their headers still give.
	moved bool
	// copy, unless nil, gets every byte that is consumed, before its event is verified.
	copy io.Writer
	// unpacker is made for the first compressed transaction.
	unpacker *unpacker
}

// newReader returns a reader at the event after the format description.
func newReader(file io.ReaderAt) (*reader, error) {
	format, err := readFormat(file)
	if err != nil {
		return nil, err
	}
	r := &reader{format: format, file: file, buffer: bufio.NewReaderSize(nil, bufferSize)}
	if format.checksummed {
		r.trailerSize = checksumSize
	}
	r.seek(int64(len(format.preamble)))
	return r, nil
}

// newStreamReader is newReader for events that were copied out of a file. It cannot seek.
func newStreamReader(stream io.Reader) (*reader, error) {
	r := &reader{buffer: bufio.NewReaderSize(stream, bufferSize), moved: true}
	start, err := r.buffer.Peek(len(magic) + maxFormatSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Wrap(err, "reading the format description")
	}
	if r.format, err = readFormat(bytes.NewReader(start)); err != nil {
		return nil, err
	}
	if r.checksummed {
		r.trailerSize = checksumSize
	}
	r.current.end = int64(len(r.preamble))
	_, err = r.take(len(r.preamble))
	return r, err
}

// seek makes the event at offset the next one.
func (r *reader) seek(offset int64) {
	r.buffer.Reset(io.NewSectionReader(r.file, offset, math.MaxInt64-offset))
	r.current = event{end: offset}
}

// next returns io.EOF after the last whole event, whether or not part of another follows, as after a kill.
func (r *reader) next() (*event, error) {
	e := &r.current
	e.offset = e.end
	header, err := r.buffer.Peek(headerSize)
	if err != nil {
		return nil, r.failure(err)
	}
	size := int64(binary.LittleEndian.Uint32(header[sizeAt:]))
	e.end = e.offset + size
	// Without this check, a damaged size that reaches past the end of the file would pass for a
	// half-written event, and hide all that follows. The header's copy of the end wraps at 4 GiB.
	misplaced := !r.moved && int64(binary.LittleEndian.Uint32(header[endAt:])) != e.end&math.MaxUint32
	if size < int64(headerSize+r.trailerSize) || misplaced {
		return nil, errors.Errorf("the event at byte %d has a damaged header", e.offset)
	}
	e.kind = eventType(header[typeAt])
	e.ignorable = header[flagsAt]&ignorableFlag != 0
	e.abridged = size > bufferSize

	if e.abridged {
		err = r.readLarge(size)
	} else {
		err = r.readSmall(int(size))
	}
	if err != nil {
		return nil, r.failure(err)
	}
	return e, nil
}

func (r *reader) readSmall(size int) error {
	whole, err := r.take(size)
	if err != nil {
		return err
	}
	covered, trailer := whole[:size-r.trailerSize], whole[size-r.trailerSize:]
	r.current.body = covered[headerSize:]
	return r.verify(crc32.ChecksumIEEE(covered), trailer)
}

func (r *reader) readLarge(size int64) error {
	var checksum uint32
	covered := size - int64(r.trailerSize)
	for done := int64(0); done < covered; {
		part, err := r.take(int(min(covered-done, bufferSize)))
		if err != nil {
			return err
		}
		if done == 0 {
			r.largeBody = append(r.largeBody[:0], part[headerSize:]...)
		}
		checksum = crc32.Update(checksum, crc32.IEEETable, part)
		done += int64(len(part))
	}
	trailer, err := r.take(r.trailerSize)
	if err != nil {
		return err
	}
	r.current.body = r.largeBody
	return r.verify(checksum, trailer)
}

// take consumes bytes without copying them. They are valid until the next read.
func (r *reader) take(size int) ([]byte, error) {
	taken, err := r.buffer.Peek(size)
	if err == nil {
		_, err = r.buffer.Discard(size)
	}
	if err == nil && r.copy != nil {
		_, err = r.copy.Write(taken)
	}
	return taken, err
}

func (r *reader) verify(checksum uint32, trailer []byte) error {
	if r.checksummed && checksum != binary.LittleEndian.Uint32(trailer) {
		return errors.New("bad checksum")
	}
	return nil
}

func (r *reader) failure(err error) error {
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	return errors.Wrapf(err, "reading the event at byte %d", r.current.offset)
}
