package gtid

// Builder collects many transactions in any order, which would take quadratic time with Union.
// The zero value is ready for use.
type Builder struct{ spans map[origin][]span }

// Add adds one transaction. The tag and the number are treated as by Range.
func (b *Builder) Add(uuid, tag string, number int64) {
	b.add(originOf(uuid, tag), span{number, number})
}

func (b *Builder) add(from origin, next span) {
	next = span{max(next.first, 1), min(next.last, MaxNumber)}
	if next.first > next.last {
		return
	}
	if b.spans == nil {
		b.spans = map[origin][]span{}
	}
	spans := b.spans[from]
	if n := len(spans) - 1; n >= 0 && spans[n].last == next.first-1 {
		spans[n].last = next.last
		return
	}
	b.spans[from] = append(spans, next)
}

// Build returns what was added, and empties the builder.
func (b *Builder) Build() Set {
	built := Set{b.spans}
	b.spans = nil
	for from, spans := range built.spans {
		built.spans[from] = merge(spans)
	}
	return built
}
