package binlog

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/gtid"
)

// EncodeGTIDs returns a set as a request for the binlog carries it. It uses the encoding for tags only if the set has one,
// since MySQL before 8.3 cannot read that.
func EncodeGTIDs(set gtid.Set) []byte {
	intervals := set.Intervals()
	tagged := slices.ContainsFunc(intervals, func(i gtid.Interval) bool { return i.Tag != "" })
	var body []byte
	var origins uint64
	for len(intervals) > 0 {
		first, n := intervals[0], 1
		for n < len(intervals) && intervals[n].UUID == first.UUID && intervals[n].Tag == first.Tag {
			n++
		}
		body, _ = hex.AppendDecode(body, []byte(strings.ReplaceAll(first.UUID, "-", ""))) // a set from mysqld holds only UUIDs
		if tagged {
			body = append(append(body, byte(len(first.Tag)<<1)), first.Tag...)
		}
		body = binary.LittleEndian.AppendUint64(body, uint64(n))
		for _, interval := range intervals[:n] {
			body = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(body, uint64(interval.First)), uint64(interval.Last)+1)
		}
		origins, intervals = origins+1, intervals[n:]
	}
	if tagged {
		origins = taggedEncoding<<56 | origins<<8 | taggedEncoding
	}
	return append(binary.LittleEndian.AppendUint64(nil, origins), body...)
}

// taggedEncoding names the encoding of a set with tags.
const taggedEncoding = 1

// newEvent returns a whole event. header supplies its time, its server ID and its end position.
func newEvent(header []byte, kind eventType, flags uint16, body []byte, checksummed bool) []byte {
	event := append(binary.LittleEndian.AppendUint16(slices.Clone(header[:flagsAt]), flags), body...)
	event[typeAt] = byte(kind)
	if !checksummed {
		binary.LittleEndian.PutUint32(event[sizeAt:], uint32(len(event)))
		return event
	}
	binary.LittleEndian.PutUint32(event[sizeAt:], uint32(len(event)+checksumSize))
	return binary.LittleEndian.AppendUint32(event, crc32.ChecksumIEEE(event))
}
