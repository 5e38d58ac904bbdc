// Package wire is MySQL's client protocol, as far as the gateway must understand it.
//
// A message travels as one or more packets of up to 16 MiB. [Conn] passes messages on without holding them whole, so
// memory does not grow with a statement or a result. The other files parse and build the few messages that the gateway
// looks into. They read what strangers send, so every length is checked.
package wire

import (
	"io"
	"net"
	"sync"

	"github.com/pkg/errors"
)

const (
	// MaxPayload is the size of a full packet. A full packet is followed by another of the same message.
	MaxPayload = 1<<24 - 1
	headerSize = 4

	bufferSize = 32 << 10
	// minRead is the least room that is worth a system call.
	minRead = 2 << 10
)

// ErrTooLarge means that a message is over the caller's limit.
var ErrTooLarge = errors.New("the packet is too large")

type buffer [bufferSize]byte

// buffers are lent to a connection only while it has something to read or to write, since most sessions are idle.
var buffers = sync.Pool{New: func() any { return new(buffer) }}

// Conn is one end of a MySQL connection. It numbers the packets that it sends, so the two legs of a session may differ
// in their rounds. It is not safe for concurrent use, except that one goroutine may call Read while another calls Send.
type Conn struct {
	socket net.Conn
	// frames is nil unless the connection is compressed.
	frames *frames

	// in is what has been received and not consumed. It points into waiting or inBuffer.
	in       []byte
	inBuffer *buffer
	waiting  [256]byte
	// left is what remains of the current packet, and continued is true if another packet of the message follows.
	left      int
	continued bool

	out       []byte
	outBuffer *buffer
	sequence  byte
}

// Message is the start of a message that has yet to be consumed.
type Message struct {
	// First is the first byte, which gives the kind of most messages. It is zero if the message is empty.
	First byte
	// Length is that of the first packet.
	Length   int
	Sequence byte
}

// NewConn returns a connection with neither TLS nor compression.
func NewConn(socket net.Conn) *Conn { return &Conn{socket: socket} }

// Layer puts another protocol, such as TLS, between the connection and its socket. That protocol also gets the bytes
// that have arrived early.
func (c *Conn) Layer(wrap func(net.Conn) net.Conn) {
	c.socket = wrap(c.takeSocket())
}

func (c *Conn) takeSocket() net.Conn {
	if len(c.in) == 0 {
		return c.socket
	}
	early := append([]byte(nil), c.in...)
	c.in = nil
	return &rewound{Conn: c.socket, early: early}
}

// rewound is a socket with some of its input put back.
type rewound struct {
	net.Conn
	early []byte
}

func (r *rewound) Read(to []byte) (int, error) {
	if len(r.early) == 0 {
		r.early = nil
		return r.Conn.Read(to)
	}
	n := copy(to, r.early)
	r.early = r.early[n:]
	return n, nil
}

func (c *Conn) stream() io.ReadWriter {
	if c.frames != nil {
		return c.frames
	}
	return c.socket
}

// Release gives back the buffer for input, unless something in it is unread. What Peek has returned is then invalid.
func (c *Conn) Release() {
	if len(c.in) > 0 {
		return
	}
	if c.inBuffer != nil {
		buffers.Put(c.inBuffer)
	}
	c.in, c.inBuffer = nil, nil
}

// Await returns once there is input. It holds no buffer while it waits.
func (c *Conn) Await() error {
	c.Release()
	for len(c.in) == 0 {
		n, err := c.stream().Read(c.waiting[:])
		c.in = c.waiting[:n]
		if n == 0 && err != nil {
			return err
		}
	}
	return nil
}

// fill reads until n bytes are unconsumed. If it has to read, it first flushes pending, which may be nil: whoever waits
// for that output should not also wait for this input.
func (c *Conn) fill(n int, pending *Conn) error {
	for len(c.in) < n {
		if pending != nil {
			if err := pending.Flush(); err != nil {
				return err
			}
		}
		if len(c.in) == 0 || cap(c.in) < max(n, len(c.in)+minRead) {
			c.makeRoom(n)
		}
		got, err := c.stream().Read(c.in[len(c.in):cap(c.in)])
		c.in = c.in[:len(c.in)+got]
		if got == 0 && err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) makeRoom(n int) {
	if c.inBuffer == nil {
		c.inBuffer = buffers.Get().(*buffer)
	}
	room := c.inBuffer[:]
	if n+minRead > bufferSize {
		room = make([]byte, n+minRead)
	}
	c.in = room[:copy(room, c.in)]
}

func (c *Conn) readHeader(pending *Conn) error {
	if err := c.fill(headerSize, pending); err != nil {
		return err
	}
	c.left, c.sequence = uint24(c.in), c.in[3]+1
	c.continued = c.left == MaxPayload
	c.in = c.in[headerSize:]
	return nil
}

// Next waits for the next message, which the caller must then consume with Forward, Discard or Take. If it has to
// wait, it first flushes pending, which may be nil.
func (c *Conn) Next(pending *Conn) (Message, error) {
	if err := c.readHeader(pending); err != nil {
		return Message{}, err
	}
	message := Message{Length: c.left, Sequence: c.sequence - 1}
	if c.left > 0 {
		if err := c.fill(1, pending); err != nil {
			return Message{}, err
		}
		message.First = c.in[0]
	}
	return message, nil
}

// Peek returns up to n bytes from the start of the current message. They are valid until the next read.
func (c *Conn) Peek(n int) ([]byte, error) {
	n = min(n, c.left)
	if err := c.fill(n, nil); err != nil {
		return nil, err
	}
	return c.in[:n:n], nil
}

// Take consumes and returns the current message, which is valid until the next read. limit must be below MaxPayload.
func (c *Conn) Take(limit int) ([]byte, error) {
	if c.left > limit {
		return nil, ErrTooLarge
	}
	payload, err := c.Peek(limit)
	c.consume(len(payload))
	return payload, err
}

// Receive is Next followed by Take.
func (c *Conn) Receive(limit int) ([]byte, error) {
	if err := c.readHeader(nil); err != nil {
		return nil, err
	}
	return c.Take(limit)
}

func (c *Conn) consume(n int) { c.in, c.left = c.in[n:], c.left-n }

// pass consumes n bytes of the current packet, and hands them to use in parts.
func (c *Conn) pass(n int, pending *Conn, use func(part []byte) error) error {
	for n > 0 {
		if err := c.fill(1, pending); err != nil {
			return err
		}
		part := c.in[:min(n, len(c.in))]
		c.consume(len(part))
		n -= len(part)
		if err := use(part); err != nil {
			return err
		}
	}
	return nil
}

// Discard consumes the current message.
func (c *Conn) Discard() error {
	for {
		if err := c.pass(c.left, nil, func([]byte) error { return nil }); err != nil || !c.continued {
			return err
		}
		if err := c.readHeader(nil); err != nil {
			return err
		}
	}
}

// Read returns input as it comes, for a connection whose messages are no longer followed.
func (c *Conn) Read(to []byte) (int, error) {
	if len(c.in) == 0 {
		return c.stream().Read(to)
	}
	n := copy(to, c.in)
	c.in = c.in[n:]
	return n, nil
}

func uint24(from []byte) int { return int(from[0]) | int(from[1])<<8 | int(from[2])<<16 }

func appendUint24(to []byte, n int) []byte { return append(to, byte(n), byte(n>>8), byte(n>>16)) }
