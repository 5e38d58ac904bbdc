package wire

import "encoding/binary"

// MaxParametersSize has room for the types of the 65,535 parameters that a statement may have, and for a query's attributes.
const MaxParametersSize = 1 << 20

// StatementIDEnd is where a statement's ID ends, in the commands on statements and in the reply to ComPrepare. It
// follows the first byte in all of them.
const StatementIDEnd = 5

// StatementID returns the ID in such a message, or zero if it is too short. No statement has the ID zero.
func StatementID(start []byte) uint32 {
	if len(start) < StatementIDEnd {
		return 0
	}
	return binary.LittleEndian.Uint32(start[1:])
}

// SetStatementID changes the ID in such a message, in place.
func SetStatementID(start []byte, id uint32) {
	if len(start) >= StatementIDEnd {
		binary.LittleEndian.PutUint32(start[1:], id)
	}
}

// Prepared is the first message of a successful reply to ComPrepare.
type Prepared struct {
	ID         uint32
	Parameters int
	Warnings   uint16
	// Following is how many more messages belong to the reply.
	Following int
}

// ParsePrepared reads that message.
func ParsePrepared(payload []byte, capabilities Capabilities) (Prepared, error) {
	f := fields{rest: payload}
	f.bytes(1)
	p := Prepared{ID: uint32(f.number(4))}
	columns := int(f.number(2))
	p.Parameters = int(f.number(2))
	f.bytes(1)
	p.Warnings = uint16(f.number(2))
	described := !capabilities.Has(OptionalMetadata) || f.number(1) != 0
	for _, count := range []int{p.Parameters, columns} {
		if described {
			p.Following += count
		}
		if count > 0 && !capabilities.Has(DeprecateEOF) {
			p.Following++
		}
	}
	return p, f.err()
}

// Binding is the place in ComExecute where a client may give the parameters' types. If it does not, the server uses
// those of the last execution.
type Binding struct {
	// Flag is the offset of the byte that says whether types follow, or zero if there are no parameters.
	Flag int
	// Types is nil if none follow. It refers to the command.
	Types []byte
}

// ParseBinding finds that place in the start of a command, for a statement with this many parameters.
func ParseBinding(start []byte, parameters int, capabilities Capabilities) (Binding, error) {
	if parameters == 0 {
		return Binding{}, nil
	}
	f, count := fields{rest: start}, uint64(parameters)
	f.bytes(StatementIDEnd + 5) // the flags, and the number of iterations
	if capabilities.Has(QueryAttributes) {
		count = f.length()
	}
	f.bytes((count + 7) / 8) // which are NULL
	binding := Binding{Flag: len(start) - len(f.rest)}
	if f.number(1) != 0 {
		types := f.rest
		for i := uint64(0); i < count && !f.short; i++ {
			f.bytes(2)
			if capabilities.Has(QueryAttributes) {
				f.counted() // the name
			}
		}
		binding.Types = types[:len(types)-len(f.rest)]
	}
	return binding, f.err()
}

// Bind returns the edit that adds types to a command that has none.
func (b Binding) Bind(start, types []byte) Edit {
	return Edit{Skip: b.Flag + 1, Prefix: append(append(append([]byte(nil), start[:b.Flag]...), 1), types...)}
}

// EncodeQuery returns the command that runs this SQL.
func EncodeQuery(sql string, capabilities Capabilities) []byte {
	if capabilities.Has(QueryAttributes) {
		return append([]byte{ComQuery, 0, 1}, sql...)
	}
	return append([]byte{ComQuery}, sql...)
}

// QueryOffset returns where the SQL begins in the start of ComQuery, which is after any attributes.
func QueryOffset(start []byte, capabilities Capabilities) (int, error) {
	if !capabilities.Has(QueryAttributes) {
		return 1, nil
	}
	f := fields{rest: start}
	f.bytes(1)
	count := f.length()
	f.length() // the number of sets, which is 1
	if count > 0 {
		nulls := f.bytes((count-1)/8 + 1)
		f.bytes(1) // types always follow
		var types []byte
		for i := uint64(0); i < count && !f.short; i++ {
			kind := byte(f.number(2))
			f.counted() // the name
			if !f.short && nulls[i/8]&(1<<(i%8)) == 0 {
				types = append(types, kind)
			}
		}
		for _, kind := range types {
			skipValue(&f, kind)
		}
	}
	return len(start) - len(f.rest), f.err()
}

func skipValue(f *fields, kind byte) {
	const tiny, short, long, float, double, null, longLong, int24, year = 1, 2, 3, 4, 5, 6, 8, 9, 13
	switch kind {
	case null:
	case tiny:
		f.bytes(1)
	case short, year:
		f.bytes(2)
	case long, float, int24:
		f.bytes(4)
	case double, longLong:
		f.bytes(8)
	default:
		f.counted()
	}
}
