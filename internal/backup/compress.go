package backup

import (
	"io"
	"runtime"

	"github.com/klauspost/compress/zstd"
	"github.com/pkg/errors"
)

const (
	sampleSize     = 64 << 10
	sampleInterval = 8 << 20
)

// compressor writes a zstd stream. Entropy coding is most of that work, and gains nothing on rows that are compressed or
// encrypted already. So it samples the data, and starts a new frame when the coding stops or starts to pay.
type compressor struct {
	to     io.Writer
	stream *zstd.Encoder
	// coded and plain are for the samples.
	coded, plain *zstd.Encoder
	isPlain      bool
	unsampled    int
}

func newCompressor(to io.Writer) (c *compressor, err error) {
	newEncoder := func(to io.Writer, options ...zstd.EOption) *zstd.Encoder {
		// Each worker's buffers are a multiple of the window, so both are kept small.
		small := []zstd.EOption{zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(256 << 10), zstd.WithEncoderConcurrency(1)}
		encoder, failure := zstd.NewWriter(to, append(small, options...)...)
		if failure != nil {
			err = errors.WithStack(failure)
		}
		return encoder
	}
	c = &compressor{
		to:     to,
		coded:  newEncoder(nil, zstd.WithAllLitEntropyCompression(true)),
		plain:  newEncoder(nil, zstd.WithNoEntropyCompression(true)),
		stream: newEncoder(to, zstd.WithConcurrentBlocks(true), zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), 4))),
	}
	return c, err
}

func (c *compressor) Write(data []byte) (int, error) {
	if c.unsampled += len(data); c.unsampled >= sampleInterval && len(data) >= sampleSize {
		c.unsampled = 0
		if err := c.adapt(data[:sampleSize]); err != nil {
			return 0, err
		}
	}
	return c.stream.Write(data)
}

func (c *compressor) adapt(sample []byte) error {
	// In a sample that is mostly empty, the gain is small whatever the rows are like.
	size := len(c.plain.EncodeAll(sample, nil))
	plain := size > sampleSize/2 && len(c.coded.EncodeAll(sample, nil)) > size*98/100
	if plain == c.isPlain {
		return nil
	}
	if err := c.stream.Close(); err != nil {
		return err
	}
	c.isPlain = plain
	return c.stream.ResetWithOptions(c.to, zstd.WithNoEntropyCompression(plain))
}

func (c *compressor) finish() error { return c.stream.Close() }

// abort waits for the encoder's goroutines, so that none writes after a failure.
func (c *compressor) abort() { c.stream.Reset(io.Discard) }
