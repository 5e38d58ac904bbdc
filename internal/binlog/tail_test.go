package binlog_test

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

var keepFirst = gtid.Of(uuidA, "", 1).Contains

func patched(file []byte, at int, value byte) []byte {
	file[at] = value
	return file
}

// tagged forges the GTID event of an all-zero UUID. The rest starts at the number's field.
func tagged(version, required byte, rest string) events {
	return forge(taggedType, []byte{version << 1, 0, required << 1, 0, 0, 2}, make([]byte, 16), []byte(rest))
}

func TestFindTailRefuses(t *testing.T) {
	begin, commit := query("BEGIN"), query("COMMIT")
	formatEnd := len(file())
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"empty file":                {nil, "not a binlog"},
		"encrypted":                 {patched(file(insert(2)), 0, 0xfd), "encrypted"},
		"only the magic":            {file()[:4], "whole format description"},
		"short format":              {file()[:formatEnd-1], "whole format description"},
		"other format":              {seal(patched(file(insert(2)), 4+headerSize, 5)), "format is unknown"},
		"other checksum":            {seal(patched(file(insert(2)), formatEnd-5, 2)), "algorithm 2"},
		"closed":                    {patched(file(insert(2)), 4+flagsAt, 0), "closed or recovered"},
		"being rotated":             {file(insert(2), forge(rotateType)), "closing"},
		"being stopped":             {file(insert(2), forge(stopType)), "closing"},
		"kept after unkept":         {file(insert(2), insert(1)), "is kept, but follows"},
		"half a kept after unkept":  {file(insert(2), id(1), begin), "is kept, but follows"},
		"anonymous before the tail": {file(forge(anonymousType), insert(2)), "no GTID"},
		"anonymous in the tail":     {file(insert(2), forge(anonymousType)), "does not start a transaction"},
		"unknown before the tail":   {file(forge(futureType), insert(2)), "unknown type 99"},
		"ignorable in the tail":     {file(id(2), begin, ignorable(forge(futureType)), xid()), "type 99"},
		"incident":                  {file(id(2), forge(incidentType)), "incident"},
		"no end":                    {file(id(2), begin, insert(3)), "no end"},
		"rows without BEGIN":        {file(id(2), rows(1), xid()), "no BEGIN"},
		"XID without BEGIN":         {file(id(2), xid()), "no BEGIN"},
		"savepoint without BEGIN":   {file(id(2), query("SAVEPOINT `a`"), xid()), "no BEGIN"},
		"BEGIN twice":               {file(id(2), begin, rows(1), begin, commit), "another statement"},
		"ROLLBACK":                  {file(id(2), begin, rows(1), query("ROLLBACK")), "cannot roll back"},
		"ROLLBACK TO":               {file(id(2), begin, rows(1), query("ROLLBACK TO `a`"), xid()), "cannot roll back"},
		"large DDL":                 {file(id(2), query("BEGIN"+string(make([]byte, 1<<20)))), "DDL"},
		"short query":               {file(id(2), forge(queryType, make([]byte, 13))), "malformed"},
		"short GTID":                {file(forge(gtidType, make([]byte, 20))), "malformed"},
		"number zero":               {file(insert(2), insert(0)), "malformed"},
		"number too high":           {file(insert(gtid.MaxNumber + 1)), "malformed"},
		"negative tagged number":    {file(tagged(1, 0, "\x04\x06\x06\x02t")), "malformed"},
		"tag with a colon":          {file(tagged(1, 0, "\x04\x04\x06\x04t:")), "malformed"},
		"long tag":                  {file(tagged(1, 0, "\x04\x04\x06\x42"+string(bytes.Repeat([]byte("t"), 33)))), "malformed"},
		"newer tagged message":      {file(tagged(2, 0, "\x04\x04\x06\x02t")), "malformed"},
		"newer required field":      {file(tagged(1, 12, "\x04\x04\x06\x02t")), "malformed"},
		"zeros at the end":          {append(file(insert(2)), make([]byte, 4096)...), "damaged header"},
		"damaged large event":       {patched(file(id(2), begin, rows(1<<20), xid()), 1<<20, 1), "bad checksum"},
	} {
		t.Run(name, func(t *testing.T) {
			tail, err := binlog.FindTail(write(t, test.file), keepFirst)
			requireError(t, err, test.want)
			requireSet(t, "a refused tail", tail.GTIDs, gtid.Set{})
		})
	}
}

func TestFindTailAccepts(t *testing.T) {
	for name, test := range map[string]struct {
		kept, tail events
		want       string
	}{
		"nothing":                      {},
		"ignorable before the tail":    {ignorable(forge(futureType)), insert(2), uuidA + ":2"},
		"unreadable previous GTIDs":    {forge(previousType, number(2<<56|1), rawUUID(uuidB), number(1), number(1), number(2)), insert(2), uuidA + ":2"},
		"previous GTIDs without limit": {forge(previousType, number(1), rawUUID(uuidB), number(1<<60)), insert(2), uuidA + ":2"},
		"tagged": {
			insert(1), slices.Concat(tagged(1, 0, "\x04\x04\x06\x02t"), query("BEGIN"), xid()),
			"00000000-0000-0000-0000-000000000000:t:1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tail, err := binlog.FindTail(write(t, file(test.kept, test.tail)), keepFirst)
			must(t, err)
			requireSet(t, "the tail", tail.GTIDs, parse(t, test.want))
			if want := int64(len(file(test.kept))); test.tail != nil && tail.Offset != want {
				t.Errorf("the tail is at %d, want %d", tail.Offset, want)
			}
		})
	}
}

func TestClosedFileWithNothingToTruncateIsFine(t *testing.T) {
	tail, err := binlog.FindTail(write(t, patched(file(insert(1), forge(stopType)), 4+flagsAt, 0)), keepFirst)
	must(t, err)
	requireSet(t, "the tail", tail.GTIDs, gtid.Set{})
}

func TestEventsAroundTheSizeOfTheBuffer(t *testing.T) {
	for _, buffers := range []int{1, 2} {
		for spare := -1; spare <= checksumSize+1; spare++ {
			content := file(id(2), query("BEGIN"), rows(buffers<<18+spare-headerSize-checksumSize), xid())
			tail, err := binlog.FindTail(write(t, content), keepFirst)
			must(t, err)
			requireSet(t, "the tail", tail.GTIDs, gtid.Of(uuidA, "", 2))

			tail, err = binlog.FindTail(write(t, content[:len(content)-len(xid())-1]), keepFirst)
			must(t, err)
			requireSet(t, "a half-written tail", tail.GTIDs, gtid.Set{})
		}
	}
}

func TestKillAtEveryByte(t *testing.T) {
	whole := file(insert(1), insert(2), insert(3))
	start, size := len(file(insert(1))), len(insert(2))
	for end := len(file()); end <= len(whole); end++ {
		tail, err := binlog.FindTail(write(t, whole[:end]), keepFirst)
		must(t, err)
		requireSet(t, "the tail", tail.GTIDs, gtid.Range(uuidA, "", 2, int64(1+(end-start)/size)))
	}
}

func TestDamageAtEveryByteIsRefused(t *testing.T) {
	whole := file(insert(1), insert(2), insert(3))
	for at := range whole {
		for _, flip := range []byte{0x01, 0x80} {
			if tail, err := binlog.FindTail(write(t, patched(slices.Clone(whole), at, whole[at]^flip)), keepFirst); err == nil {
				t.Errorf("flipping %#x of byte %d gives the tail %q", flip, at, tail.GTIDs)
			}
		}
	}
}

func TestTailLongerThanCanHaveWaited(t *testing.T) {
	var transactions []events
	for n := range uint64(100_001) {
		transactions = append(transactions, insert(n+1))
	}
	path := write(t, file(transactions...))
	tail, err := binlog.FindTail(path, keepFirst)
	must(t, err)
	requireSet(t, "the tail", tail.GTIDs, gtid.Range(uuidA, "", 2, 100_001))
	_, err = binlog.FindTail(path, gtid.Set{}.Contains)
	requireError(t, err, "over 100000")
}

// The scan tests ranges of transactions and caches the results. That must agree with testing them one by one.
func TestTailAgreesWithAskingOneByOne(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		uuids := rapid.SampledFrom([]string{uuidA, uuidB})
		base := rapid.SampledFrom([]int64{0, 65_520, gtid.MaxNumber - 40}).Draw(r, "base")
		numbers := rapid.Int64Range(base+1, base+40)
		kept := gtid.Range(uuidA, "", 1, gtid.MaxNumber).Union(gtid.Range(uuidB, "", 1, gtid.MaxNumber))
		for range rapid.IntRange(0, 3).Draw(r, "holes") {
			kept = kept.Minus(gtid.Range(uuids.Draw(r, "uuid"), "", numbers.Draw(r, "first"), numbers.Draw(r, "last")))
		}

		var content events
		var want binlog.Tail
		refused := false
		for range rapid.IntRange(0, 12).Draw(r, "transactions") {
			uuid, n := uuids.Draw(r, "uuid"), numbers.Draw(r, "number")
			if one := gtid.Of(uuid, "", n); kept.Contains(one) {
				refused = refused || want.Offset > 0
			} else {
				if want.Offset == 0 {
					want.Offset = int64(len(file(content)))
				}
				want.GTIDs = want.GTIDs.Union(one)
			}
			content = append(content, insertOf(uuid, uint64(n))...)
		}

		got, err := binlog.FindTail(write(t, file(content)), kept.Contains)
		if refused != (err != nil) || !refused && (got.Offset != want.Offset || !got.GTIDs.Equal(want.GTIDs)) {
			r.Fatalf("got %v, %v; want %v, refused: %t", got, err, want, refused)
		}
	})
}
