package backup

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"risso.dev/mysql-operator/internal/testkit"
)

func TestCompressionFollowsTheData(t *testing.T) {
	noise := make([]byte, 2*sampleInterval)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var text []byte
	for field := range slices.Chunk(noise, 64) {
		text = hex.AppendEncode(append(text, "the next row: "...), field)
	}

	var stream bytes.Buffer
	c, err := newCompressor(&stream)
	testkit.Check(t, err)
	defer c.abort()
	for _, data := range [][]byte{noise, text, noise} {
		for chunk := range slices.Chunk(data, chunkSize) {
			_, err := c.Write(chunk)
			testkit.Check(t, err)
		}
		if isNoise := len(data) == len(noise); c.isPlain != isNoise {
			t.Errorf("with noise=%t, entropy coding is off=%t", isNoise, c.isPlain)
		}
	}
	testkit.Check(t, c.finish())
	// Only entropy coding shrinks hex digits, and it is off until the text's first sample.
	if size := stream.Len() - 2*len(noise); size > len(text)*3/4 {
		t.Errorf("%d bytes of text take %d", len(text), size)
	}

	decoder, err := zstd.NewReader(nil)
	testkit.Check(t, err)
	defer decoder.Close()
	got, err := decoder.DecodeAll(stream.Bytes(), nil)
	testkit.Check(t, err)
	if !bytes.Equal(got, slices.Concat(noise, text, noise)) {
		t.Error("the data has changed")
	}
}
