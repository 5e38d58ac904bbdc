package wire

import (
	"io"

	"github.com/pkg/errors"
)

// Rest returns a reader of the current message, without its first skip bytes, which the caller has peeked at.
func (c *Conn) Rest(skip int) io.Reader {
	c.consume(min(skip, c.left))
	return messageReader{c}
}

type messageReader struct{ conn *Conn }

func (r messageReader) Read(to []byte) (int, error) {
	c := r.conn
	for c.left == 0 {
		if !c.continued {
			return 0, io.EOF
		}
		if err := c.readHeader(nil); err != nil {
			return 0, errors.WithStack(err)
		}
	}
	if err := c.fill(1, nil); err != nil {
		return 0, errors.WithStack(err)
	}
	n := copy(to, c.in[:min(c.left, len(c.in))])
	c.consume(n)
	return n, nil
}

// QueueFrom adds a message of this size to the output, without holding it whole. Its last byte is left unflushed.
func (c *Conn) QueueFrom(size int64, payload io.Reader) error {
	scratch := buffers.Get().(*buffer)
	defer buffers.Put(scratch)
	for {
		packet := int(min(size, MaxPayload))
		if err := c.writePacket(packet, nil); err != nil {
			return err
		}
		for left := packet; left > 0; {
			n, err := io.ReadFull(payload, scratch[:min(left, bufferSize)])
			if err != nil {
				return errors.WithStack(err)
			}
			if err := c.write(scratch[:n]); err != nil {
				return err
			}
			left -= n
		}
		if size -= int64(packet); packet < MaxPayload {
			return nil
		}
	}
}
