package backup

import (
	"bufio"
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"risso.dev/mysql-operator/internal/storage"
)

var benchSize = flag.Int("mib", 256, "the size of the benchmark's data")

// rows writes a table like sysbench's, whose random digits compress to about half.
func rows(b *testing.B, size int) string {
	folder := b.TempDir()
	file, err := os.Create(folder + "/table.ibd")
	must(b, err)
	writer, random := bufio.NewWriterSize(file, chunkSize), rand.New(rand.NewPCG(1, 2))
	row := make([]byte, 256)
	for id := range size / len(row) {
		binary.BigEndian.PutUint64(row, uint64(id))
		for field := range 16 {
			strconv.AppendInt(row[:24+12*field], 1e10+random.Int64N(9e10), 10)
		}
		_, _ = writer.Write(row)
	}
	must(b, writer.Flush())
	must(b, file.Sync())
	must(b, file.Close())
	return folder
}

func Benchmark(b *testing.B) {
	defer func(size int) { partSize = size }(partSize)
	partSize = realPartSize
	size := *benchSize << 20
	source := rows(b, size)
	s3, err := storage.NewS3(server.Plain(), server.Credentials)
	must(b, err)

	for name, store := range map[string]storage.Store{"s3": s3, "folder": storage.NewDirectory(b.TempDir())} {
		b.Run("Write/"+name, func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				manifest, err := Write(b.Context(), store, first, source, nil, head())
				must(b, err)
				b.StopTimer()
				b.ReportMetric(float64(manifest.StoredSize())/float64(size), "stored/byte")
				must(b, Remove(b.Context(), store, first))
				b.StartTimer()
			}
		})
		b.Run("Extract/"+name, func(b *testing.B) {
			manifest, err := Write(b.Context(), store, first, source, nil, head())
			must(b, err)
			folder := b.TempDir() + "/data"
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				must(b, Extract(b.Context(), store, Backup{first, manifest}, folder, nil))
				b.StopTimer()
				must(b, os.RemoveAll(folder))
				b.StartTimer()
			}
			must(b, Remove(b.Context(), store, first))
		})
	}
}
