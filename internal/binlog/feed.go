package binlog

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"sync"
)

// FeedServerID is the server_id of the source that a Feed stands for.
const FeedServerID = math.MaxUint32

const (
	feedFile = "relay.000001"
	// feedFileSize is the size at which the feed begins another file, well before a position could overflow.
	feedFileSize = 1 << 30
	// artificialFlag marks an event that is in no file. suppressUseFlag marks a statement that needs no default database.
	artificialFlag, suppressUseFlag = 0x20, 0x08
)

// Sink takes events as mysqld's receiver does: each one is a message of its own.
type Sink interface {
	// Send passes on an event of this size. Its last bytes must not arrive before Flush.
	Send(size int64, event io.Reader) error
	Flush() error
}

// Feed is the binlog that a relay shows to mysqld. It has file names and positions of its own, because events are left
// out of it, and mysqld checks each heartbeat against the bytes that it has counted.
type Feed struct {
	lock sync.Mutex
	sink Sink
	// checksummed is as the last format description says. Until there is one, mysqld expects checksums.
	checksummed bool
	position    int64
}

// NewFeed begins a feed.
func NewFeed(sink Sink) (*Feed, error) {
	f := &Feed{sink: sink, checksummed: true}
	return f, f.rotate(int64(len(magic)))
}

// Heartbeat keeps mysqld from giving up on a quiet feed. Any goroutine may call it.
func (f *Feed) Heartbeat() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.position > math.MaxUint32 {
		return nil
	}
	if err := f.sendOwn(heartbeatEvent, 0, uint32(f.position), []byte(feedFile)); err != nil {
		return err
	}
	return f.sink.Flush()
}

func (f *Feed) sendOwn(kind eventType, flags uint16, end uint32, body []byte) error {
	header := make([]byte, headerSize)
	binary.LittleEndian.PutUint32(header[serverAt:], FeedServerID)
	binary.LittleEndian.PutUint32(header[endAt:], end)
	event := newEvent(header, kind, flags, body, f.checksummed)
	return f.sink.Send(int64(len(event)), bytes.NewReader(event))
}

// rotate also resets the applier's logical clock, whose values may restart or repeat from one of the source's files to the next.
func (f *Feed) rotate(position int64) error {
	f.position = position
	return f.sendOwn(rotateEvent, artificialFlag, 0, append(binary.LittleEndian.AppendUint64(nil, uint64(f.position)), feedFile...))
}

// startFile begins a file whose events are in this format.
func (f *Feed) startFile(next format) error {
	// mysqld counts a description's bytes only if it has a position.
	old := next.preamble[len(magic):]
	header := bytes.Clone(old[:headerSize])
	binary.LittleEndian.PutUint32(header[endAt:], uint32(len(next.preamble)))
	description := newEvent(header, formatDescriptionEvent, 0, old[headerSize:len(old)-checksumSize], true)
	f.lock.Lock()
	defer f.lock.Unlock()
	if err := f.rotate(int64(len(magic))); err != nil {
		return err
	}
	f.checksummed = next.checksummed
	if err := f.sink.Send(int64(len(description)), bytes.NewReader(description)); err != nil {
		return err
	}
	// If the last session ended within a transaction, the applier takes the first rotation for a part of that. Only the
	// description makes it roll back, so its clock has yet to be reset.
	return f.rotate(int64(len(next.preamble)))
}

// full reports whether the next transaction should begin another file.
func (f *Feed) full() bool {
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.position > feedFileSize
}

func (f *Feed) send(size int64, event io.Reader) error {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.position += size
	return f.sink.Send(size, event)
}

func (f *Feed) flush() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.sink.Flush()
}
