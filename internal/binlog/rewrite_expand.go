package binlog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/pkg/errors"
)

// expand passes on the events within a compressed transaction, so that the Filter sees its tables. The last of them is
// flushed only once the source's checksum has been verified, because mysqld now checks only the ones made here.
func (r *Rewriter) expand(outer rawEvent) error {
	start, err := outer.payloadStart()
	if err != nil {
		return err
	}
	if r.decoder == nil {
		// With a concurrency of one the decoder starts no goroutine, so it need not be closed.
		if r.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowSize)); err != nil {
			return errors.WithStack(err)
		}
	}
	end, covered := bytes.Clone(outer.header[endAt:flagsAt]), outer.size
	if r.format.checksummed {
		covered -= checksumSize
	}
	checksum := crc32.NewIEEE()
	payload := io.TeeReader(io.LimitReader(outer.content, covered), checksum)
	if _, err := io.CopyN(io.Discard, payload, start); err != nil {
		return errors.Wrap(err, "reading a compressed transaction")
	}
	if err := r.decoder.Reset(payload); err != nil {
		return errors.WithStack(err)
	}
	if err := r.copyExpanded(end); err != nil {
		return errors.Wrap(err, "expanding a compressed transaction")
	}
	trailer, err := io.ReadAll(io.LimitReader(outer.content, checksumSize+1))
	if err != nil {
		return errors.Wrap(err, "reading a compressed transaction")
	}
	if r.format.checksummed && !bytes.Equal(trailer, binary.LittleEndian.AppendUint32(nil, checksum.Sum32())) {
		return errors.New("a compressed transaction has a bad checksum")
	}
	return r.To.flush()
}

func (r *Rewriter) copyExpanded(end []byte) error {
	if r.expanded == nil {
		r.expanded = bufio.NewReaderSize(r.decoder, bufferSize)
	}
	for r.expanded.Reset(r.decoder); ; {
		e, err := peekEvent(r.expanded, false)
		if err == io.EOF { //nolint:errorlint // Only a bare io.EOF is the end.
			return nil
		}
		if err != nil {
			return err
		}
		if _, err := r.copyChange(standalone(e, end, r.format.checksummed)); err != nil {
			return err
		}
	}
}

// standalone gives an event from within a compressed transaction the position and the checksum that it lacks.
func standalone(e rawEvent, end []byte, checksummed bool) rawEvent {
	// The header is changed in the reader's buffer, from which the content is yet to be read.
	copy(e.header[endAt:], end)
	if checksummed {
		e.size += checksumSize
		binary.LittleEndian.PutUint32(e.header[sizeAt:], uint32(e.size))
		checksum := crc32.NewIEEE()
		e.content = io.MultiReader(io.TeeReader(e.content, checksum), &trailerOf{checksum: checksum})
	}
	return e
}

// trailerOf reads as the checksum of what has been hashed by the time of the first read.
type trailerOf struct {
	checksum hash.Hash32
	rest     io.Reader
}

func (t *trailerOf) Read(to []byte) (int, error) {
	if t.rest == nil {
		t.rest = bytes.NewReader(binary.LittleEndian.AppendUint32(nil, t.checksum.Sum32()))
	}
	return t.rest.Read(to)
}
