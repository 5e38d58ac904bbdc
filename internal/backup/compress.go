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

// compressor writes a zstd stream. Entropy coding takes most of the time, and gains nothing on rows that are already
// compressed or encrypted. So the compressor samples the data, and starts a new frame to turn entropy coding off or
// on.
type compressor struct {
	to     io.Writer
	stream *zstd.Encoder
	// coded and plain compress a sample with and without entropy coding.
	coded, plain *zstd.Encoder
	// isPlain is true while the stream has entropy coding turned off.
	isPlain bool
	// unsampled counts the bytes written since the last sample.
	unsampled int
}

func newCompressor(to io.Writer) (c *compressor, err error) {
	newEncoder := func(to io.Writer, options ...zstd.EOption) *zstd.Encoder {
		// The encoder's memory grows with the window and with the number of workers, so both are kept small.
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
	c.unsampled += len(data)
	if c.unsampled >= sampleInterval && len(data) >= sampleSize {
		c.unsampled = 0
		if err := c.adapt(data[:sampleSize]); err != nil {
			return 0, err
		}
	}
	return c.stream.Write(data)
}

// adapt turns entropy coding off if it saves less than 2% of the sample, and on otherwise.
func (c *compressor) adapt(sample []byte) error {
	// A sample that is mostly empty pages says nothing about the rows, so only one that stays large can turn it off.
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

// abort discards the stream and waits for the encoder's goroutines, so that none of them writes after a failure.
func (c *compressor) abort() { c.stream.Reset(io.Discard) }
