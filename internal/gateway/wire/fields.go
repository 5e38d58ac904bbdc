package wire

import (
	"bytes"
	"encoding/binary"

	"github.com/pkg/errors"
)

// ErrMalformed means that a message ends before its fields do.
var ErrMalformed = errors.New("the packet is malformed")

// fields reads a message from left to right. Past the end it returns zeros, and sets short.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) err() error {
	if f.short {
		return ErrMalformed
	}
	return nil
}

func (f *fields) bytes(n uint64) []byte {
	if n > uint64(len(f.rest)) {
		f.rest, f.short = nil, true
		return nil
	}
	taken := f.rest[:n:n]
	f.rest = f.rest[n:]
	return taken
}

// number reads an integer of this many bytes.
func (f *fields) number(size uint64) (n uint64) {
	for i, b := range f.bytes(size) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// length reads what the protocol calls a length-encoded integer.
func (f *fields) length() uint64 {
	switch first := f.number(1); first {
	case 0xfc:
		return f.number(2)
	case 0xfd:
		return f.number(3)
	case 0xfe:
		return f.number(8)
	default:
		return first
	}
}

// counted reads a string that follows its length.
func (f *fields) counted() []byte { return f.bytes(f.length()) }

// terminated reads a string up to a zero byte, or to the end. Some clients leave out the last zero.
func (f *fields) terminated() string {
	text, rest, _ := bytes.Cut(f.rest, []byte{0})
	f.rest = rest
	return string(text)
}

func appendLength(to []byte, n uint64) []byte {
	switch {
	case n < 0xfb:
		return append(to, byte(n))
	case n < 1<<16:
		return binary.LittleEndian.AppendUint16(append(to, 0xfc), uint16(n))
	case n < 1<<24:
		return appendUint24(append(to, 0xfd), int(n))
	default:
		return binary.LittleEndian.AppendUint64(append(to, 0xfe), n)
	}
}

func appendCounted[Text string | []byte](to []byte, text Text) []byte {
	return append(appendLength(to, uint64(len(text))), text...)
}

func appendTerminated(to []byte, text string) []byte { return append(append(to, text...), 0) }
