package binlog

import (
	"encoding/binary"
	"math/bits"
)

// fields decodes an event's body, by taking values off its front. If the body is too short or invalid, malformed is
// set, and the values mean nothing. A caller can therefore check for errors once, at the end.
type fields struct {
	rest      []byte
	malformed bool
}

func (f *fields) require(condition bool) { f.malformed = f.malformed || !condition }

func (f *fields) fill(value []byte) {
	n := copy(value, f.rest)
	f.rest = f.rest[n:]
	f.require(n == len(value))
}

func (f *fields) take(size uint64) []byte {
	f.require(size <= uint64(len(f.rest)))
	taken := f.rest[:min(size, uint64(len(f.rest)))]
	f.rest = f.rest[len(taken):]
	return taken
}

// packed reads a length-encoded integer of the client protocol. Its first byte is either the value itself, or says how
// many bytes hold the value.
func (f *fields) packed() uint64 {
	switch first := f.fixed(1); first {
	case 252:
		return f.fixed(2)
	case 253:
		return f.fixed(3)
	case 254:
		return f.fixed(8)
	default:
		return first
	}
}

func (f *fields) uint8() uint8 {
	if len(f.rest) == 0 {
		f.malformed = true
		return 0
	}
	value := f.rest[0]
	f.rest = f.rest[1:]
	return value
}

func (f *fields) uint64() uint64 {
	var value [8]byte
	f.fill(value[:])
	return binary.LittleEndian.Uint64(value[:])
}

// varint reads an integer in the serialization format of MySQL 8.3. The number of trailing one bits in the first byte
// is the number of bytes that follow. A zero bit ends those ones, and the bits above it hold the value.
func (f *fields) varint() uint64 {
	first := f.uint8()
	following := bits.TrailingZeros8(^first)
	if following == 8 {
		return f.uint64()
	}
	value := uint64(first) >> (following + 1)
	for i := range following {
		value |= uint64(f.uint8()) << (7 - following + 8*i)
	}
	return value
}
