package binlog

import (
	"bytes"
	"fmt"
	"math"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// origin is the part of a GTID before its number: a server's UUID and an optional tag. It is made of arrays, so that
// decoding one allocates nothing.
type origin struct {
	uuid [16]byte
	tag  [32]byte // Padded with zeros.
}

func (o origin) names() (uuid, tag string) {
	u := o.uuid
	return fmt.Sprintf("%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:]), string(bytes.TrimRight(o.tag[:], "\x00"))
}

func (o origin) span(first, last int64) gtid.Set {
	uuid, tag := o.names()
	return gtid.Range(uuid, tag, first, last)
}

// transactionID is one GTID.
type transactionID struct {
	origin
	number int64
}

func (id transactionID) set() gtid.Set { return id.span(id.number, id.number) }

// transactionID decodes the GTID of an event that starts a transaction.
func (e *event) transactionID() (transactionID, error) {
	body := fields{rest: e.body}
	id := body.id(e.kind)
	if body.malformed {
		return id, errors.Errorf("the GTID event at byte %d is malformed", e.offset)
	}
	return id, nil
}

func (f *fields) id(kind eventType) (id transactionID) {
	if kind == taggedGTIDEvent {
		return f.taggedID()
	}
	f.uint8() // Flags.
	f.fill(id.uuid[:])
	id.number = f.number(f.uint64())
	return id
}

// taggedID reads the GTID from a tagged GTID event. That event is a series of fields, each of which is a field number
// followed by a value.
func (f *fields) taggedID() (id transactionID) {
	const messageVersion, flagsField, uuidField, numberField, tagField = 1, 0, 1, 2, 3
	f.require(f.varint() == messageVersion)
	f.varint()                        // The size of the message.
	f.require(f.varint() <= tagField) // The last field that a reader must understand.

	f.require(f.varint() == flagsField)
	f.varint()
	f.require(f.varint() == uuidField)
	for i := range id.uuid {
		value := f.varint()
		f.require(value <= math.MaxUint8)
		id.uuid[i] = byte(value & math.MaxUint8)
	}
	f.require(f.varint() == numberField)
	signed := f.varint() // The lowest bit is the sign.
	f.require(signed&1 == 0)
	id.number = f.number(signed >> 1)
	f.require(f.varint() == tagField)
	id.tag = f.tag()
	return id
}

func (f *fields) number(value uint64) int64 {
	if value < 1 || value > gtid.MaxNumber {
		f.malformed = true
		return 0
	}
	return int64(value)
}

func (f *fields) tag() (tag [32]byte) {
	size := f.varint()
	if size > uint64(len(tag)) {
		f.malformed = true
		return tag
	}
	f.fill(tag[:size])
	for i, c := range tag[:size] {
		f.require(c == '_' || 'a' <= c && c <= 'z' || i > 0 && '0' <= c && c <= '9')
	}
	return tag
}

// previousGTIDs decodes the ranges of transactions that came before the file. It returns false
// if the event is abridged, malformed or in an encoding that it does not know.
func (e *event) previousGTIDs() ([]gtid.Set, bool) {
	body := fields{rest: e.body}
	// The top byte of the number of origins names the encoding. The tagged encoding repeats it in the bottom byte.
	origins := body.uint64()
	tagged := origins>>56 == taggedEncoding
	if tagged {
		origins = origins << 8 >> 16
	}

	var ranges []gtid.Set
	for ; origins > 0 && !body.malformed; origins-- {
		var from origin
		body.fill(from.uuid[:])
		if tagged {
			from.tag = body.tag()
		}
		for spans := body.uint64(); spans > 0 && !body.malformed; spans-- {
			first := body.number(body.uint64())
			last := body.number(body.uint64() - 1) // The end is exclusive.
			ranges = append(ranges, from.span(first, last))
		}
	}
	return ranges, !body.malformed && !e.abridged && len(body.rest) == 0
}
