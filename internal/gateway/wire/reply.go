package wire

import (
	"encoding/binary"
	"fmt"
	"iter"
)

// MaxOutcomeSize limits an OK or an error. The largest OK lists a GTID set.
const MaxOutcomeSize = 4 << 20

// OK ends a result that has succeeded. It refers to the message that it was read from.
type OK struct {
	// Header is HeaderOK, or HeaderEOF after rows.
	Header byte
	// Classic is true for the short form that a client without DeprecateEOF gets after rows. It has only Status and
	// Warnings, so the server keeps what its trackers have found for the next whole OK.
	Classic                bool
	AffectedRows, InsertID uint64
	Status                 Status
	Warnings               uint16
	Info                   []byte
	// Changes is what the session trackers report.
	Changes Changes
}

// ParseOK reads an OK from a connection that has SessionTrack.
func ParseOK(payload []byte, capabilities Capabilities) (OK, error) {
	f := fields{rest: payload}
	ok := OK{Header: byte(f.number(1))}
	if ok.Header == HeaderEOF && !capabilities.Has(DeprecateEOF) {
		ok.Classic, ok.Warnings, ok.Status = true, uint16(f.number(2)), Status(f.number(2))
		return ok, f.err()
	}
	ok.AffectedRows, ok.InsertID, ok.Status, ok.Warnings = f.length(), f.length(), Status(f.number(2)), uint16(f.number(2))
	if len(f.rest) > 0 {
		ok.Info = f.counted()
	}
	if len(f.rest) > 0 && ok.Status.Has(StateChanged) {
		ok.Changes = f.counted()
	}
	return ok, f.err()
}

// Append encodes the OK, with only those changes that keep accepts.
func (ok OK) Append(to []byte, keep func(Change) bool) []byte {
	to = append(to, ok.Header)
	if ok.Classic {
		return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(to, ok.Warnings), uint16(ok.Status))
	}
	var kept []byte
	for change := range ok.Changes.All() {
		if keep(change) {
			kept = append(kept, change.raw...)
		}
	}
	status := ok.Status &^ StateChanged
	if len(kept) > 0 {
		status |= StateChanged
	}
	to = appendLength(appendLength(to, ok.AffectedRows), ok.InsertID)
	to = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(to, uint16(status)), ok.Warnings)
	if len(ok.Info) > 0 || len(kept) > 0 {
		to = appendCounted(to, ok.Info)
	}
	if len(kept) > 0 {
		to = appendCounted(to, kept)
	}
	return to
}

// Tracker names one of the server's session trackers.
type Tracker byte

// The trackers.
const (
	TrackVariable Tracker = iota
	TrackSchema
	// TrackStateChange says that something in the session has changed, but not what.
	TrackStateChange
	TrackGTIDs
	// TrackCharacteristics gives the statements that would start the current or the next transaction again.
	TrackCharacteristics
	// TrackTransaction gives eight letters, of which the last is L under LOCK TABLES.
	TrackTransaction
)

// Changes is a list of reports, as the server has encoded it.
type Changes []byte

// Change is one report of a tracker. Only a variable has a Name.
type Change struct {
	Tracker     Tracker
	Name, Value []byte

	raw []byte
}

// All returns the reports, up to any that is malformed.
func (c Changes) All() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for f := (fields{rest: c}); len(f.rest) > 0; {
			start := f.rest
			change := Change{Tracker: Tracker(f.number(1))}
			data := fields{rest: f.counted()}
			change.raw = start[:len(start)-len(f.rest)]
			switch change.Tracker {
			case TrackVariable:
				change.Name, change.Value = data.counted(), data.counted()
			case TrackSchema, TrackCharacteristics, TrackTransaction:
				change.Value = data.counted()
			}
			if f.short || !yield(change) {
				return
			}
		}
	}
}

// Error is an error that a server sends.
type Error struct {
	Code uint16
	// State is the SQLSTATE. It is empty in an error that takes the place of the greeting.
	State   string
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("error %d: %s", e.Code, e.Message) }

// ParseError reads a message that starts with HeaderError.
func ParseError(payload []byte) *Error {
	f := fields{rest: payload}
	f.bytes(1)
	e := &Error{Code: uint16(f.number(2))}
	if len(f.rest) > 5 && f.rest[0] == '#' {
		e.State = string(f.bytes(6)[1:])
	}
	e.Message = string(f.rest)
	return e
}

// Encode returns the error as a message.
func (e *Error) Encode() []byte {
	payload := binary.LittleEndian.AppendUint16([]byte{HeaderError}, e.Code)
	if e.State != "" {
		payload = append(append(payload, '#'), e.State...)
	}
	return append(payload, e.Message...)
}

// ParseRow reads a row of a query's result. NULL reads as empty.
func ParseRow(payload []byte) ([]string, error) {
	const null = 0xfb
	var row []string
	f := fields{rest: payload}
	for len(f.rest) > 0 {
		if f.rest[0] == null {
			row, f.rest = append(row, ""), f.rest[1:]
		} else {
			row = append(row, string(f.counted()))
		}
	}
	return row, f.err()
}
