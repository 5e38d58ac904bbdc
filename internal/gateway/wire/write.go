package wire

// Edit changes the start of a message that is forwarded. The zero value changes nothing.
type Edit struct {
	// The first Skip bytes, which the caller has peeked at, are replaced with Prefix. Prefix must not be shorter.
	Skip   int
	Prefix []byte
	// Watch, if set, sees the rest of the message, in parts.
	Watch func(part []byte)
}

// Forward consumes the current message, and writes it to another connection.
//
// The message's last byte is always left unflushed. A server runs no command before it has all of it, so a caller that
// dislikes what Watch has seen can still close the connection, and nothing has been run.
func (c *Conn) Forward(to *Conn, edit Edit) error {
	c.consume(edit.Skip)
	write := func(part []byte) error {
		if edit.Watch != nil {
			edit.Watch(part)
		}
		return to.write(part)
	}
	// A longer prefix pushes the end of each full packet into the next one.
	carried := edit.Prefix
	for {
		size := min(len(carried)+c.left, MaxPayload)
		if err := to.writePacket(size, carried); err != nil {
			return err
		}
		if err := c.pass(size-len(carried), to, write); err != nil || size < MaxPayload {
			return err
		}
		rest, err := c.Peek(c.left)
		if err != nil {
			return err
		}
		if edit.Watch != nil {
			edit.Watch(rest)
		}
		carried = append([]byte(nil), rest...)
		c.consume(len(rest))
		if c.continued {
			if err := c.readHeader(to); err != nil {
				return err
			}
		}
	}
}

// StartCommand makes the next message the first of an exchange.
func (c *Conn) StartCommand() { c.sequence = 0 }

// Queue adds a whole message to the output.
func (c *Conn) Queue(payload []byte) error {
	for {
		size := min(len(payload), MaxPayload)
		if err := c.writePacket(size, payload[:size]); err != nil || size < MaxPayload {
			return err
		}
		payload = payload[size:]
	}
}

// Say is Queue followed by Flush.
func (c *Conn) Say(payload []byte) error {
	if err := c.Queue(payload); err != nil {
		return err
	}
	return c.Flush()
}

// writePacket writes the header of a packet of this size, and the start of its payload.
func (c *Conn) writePacket(size int, start []byte) error {
	if c.frames != nil {
		c.sequence = c.frames.packetSequence(c.sequence)
	}
	header := [headerSize]byte{byte(size), byte(size >> 8), byte(size >> 16), c.sequence}
	c.sequence++
	if err := c.write(header[:]); err != nil {
		return err
	}
	return c.write(start)
}

func (c *Conn) write(data []byte) error {
	for len(data) > 0 {
		if len(c.out) == bufferSize {
			if err := c.Flush(); err != nil {
				return err
			}
		}
		if c.outBuffer == nil {
			c.outBuffer = buffers.Get().(*buffer)
			c.out = c.outBuffer[:0]
		}
		n := min(len(data), bufferSize-len(c.out))
		c.out, data = append(c.out, data[:n]...), data[n:]
	}
	return nil
}

// Flush sends the output.
func (c *Conn) Flush() error {
	if c.outBuffer == nil {
		return nil
	}
	err := c.Send(c.out)
	buffers.Put(c.outBuffer)
	c.out, c.outBuffer = nil, nil
	return err
}

// Send writes bytes that are packets already. The output must have been flushed.
func (c *Conn) Send(packets []byte) error {
	_, err := c.stream().Write(packets)
	return err
}
