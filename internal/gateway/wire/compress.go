package wire

import (
	"bytes"
	"compress/zlib"
	"io"
	"net"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
	"github.com/pkg/errors"
)

const (
	frameHeaderSize = 7
	// minCompressed is the size below which MySQL too sends a frame as it is.
	minCompressed = 50
)

// Compress switches to the compressed protocol, if these capabilities ask for it. That happens once a login has succeeded.
func (c *Conn) Compress(capabilities Capabilities) {
	switch {
	case capabilities.Has(Compress):
		c.frames = &frames{socket: c.takeSocket(), codec: zlibCodec}
	case capabilities.Has(CompressZstd):
		c.frames = &frames{socket: c.takeSocket(), codec: zstdCodec}
	}
}

// frames is the compressed protocol. It cuts the stream of packets into frames, which have their own sequence numbers.
type frames struct {
	socket net.Conn
	codec  codec
	// sequence is the next frame's number. answering is true from the arrival of a frame until the next packet is written.
	sequence  atomic.Uint32
	answering atomic.Bool

	// body is what remains of the current frame on the socket, and plain gives its left bytes of content.
	body  io.LimitedReader
	plain io.ReadCloser
	left  int
}

type codec struct {
	decompress func(io.Reader) (io.ReadCloser, error)
	compress   func(to, plain []byte) []byte
}

// packetSequence returns the number for the next packet. A server numbers the first packet of its answer like its frame.
func (f *frames) packetSequence(counted byte) byte {
	if f.answering.Swap(false) {
		return byte(f.sequence.Load())
	}
	return counted
}

func (f *frames) Read(to []byte) (int, error) {
	for f.left == 0 {
		if err := f.nextFrame(); err != nil {
			return 0, err
		}
	}
	n, err := io.ReadFull(f.plain, to[:min(len(to), f.left)])
	if err != nil {
		return 0, errors.Wrap(err, "decompressing a packet")
	}
	f.left -= n
	if f.left == 0 {
		_ = f.plain.Close() // this only frees the decoder
		f.plain = nil
		_, err = io.Copy(io.Discard, &f.body) // a checksum may remain
	}
	return n, err
}

func (f *frames) nextFrame() (err error) {
	var header [frameHeaderSize]byte
	if _, err := io.ReadFull(f.socket, header[:]); err != nil {
		return err
	}
	f.sequence.Store(uint32(header[3]) + 1)
	f.answering.Store(true)
	size, plainSize := uint24(header[:]), uint24(header[4:])
	f.body = io.LimitedReader{R: f.socket, N: int64(size)}
	if plainSize == 0 {
		f.plain, f.left = io.NopCloser(&f.body), size
		return nil
	}
	if f.plain, err = f.codec.decompress(&f.body); err != nil {
		return errors.Wrap(err, "decompressing a packet")
	}
	f.left = plainSize
	return nil
}

// Write sends one frame. Its callers write at most a buffer at a time, which fits.
func (f *frames) Write(plain []byte) (int, error) {
	frame, plainSize := make([]byte, frameHeaderSize, frameHeaderSize+len(plain)), 0
	if len(plain) >= minCompressed {
		frame, plainSize = f.codec.compress(frame, plain), len(plain)
	}
	if plainSize == 0 || len(frame) >= frameHeaderSize+len(plain) {
		frame, plainSize = append(frame[:frameHeaderSize], plain...), 0
	}
	appendUint24(append(appendUint24(frame[:0], len(frame)-frameHeaderSize), byte(f.sequence.Add(1)-1)), plainSize)
	_, err := f.socket.Write(frame)
	return len(plain), err
}

// The encoders are shared, because each takes about a megabyte. They write to memory, so they cannot fail.
var (
	zlibWriters = sync.Pool{New: func() any {
		writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
		return writer
	}}
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(bufferSize))
		return encoder
	})
)

var zlibCodec = codec{
	decompress: zlib.NewReader,
	compress: func(to, plain []byte) []byte {
		writer, out := zlibWriters.Get().(*zlib.Writer), bytes.NewBuffer(to)
		defer zlibWriters.Put(writer)
		writer.Reset(out)
		_, _ = writer.Write(plain)
		_ = writer.Close()
		return out.Bytes()
	},
}

var zstdCodec = codec{
	decompress: func(from io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxPayload+1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	},
	compress: func(to, plain []byte) []byte { return zstdEncoder().EncodeAll(plain, to) },
}
