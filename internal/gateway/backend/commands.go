package backend

import (
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/wire"
)

// These are for the gateway's own commands. Each has a deadline, which ends with its reply.

// maxRows is more than any of the gateway's queries returns.
const maxRows = 16

// Command queues a command. Several can be queued before their replies are read, to save round trips.
func (c *Conn) Command(payload []byte) error {
	c.Limit(CallTimeout)
	c.StartCommand()
	return c.Queue(payload)
}

// Query queues SQL.
func (c *Conn) Query(sql string) error { return c.Command(wire.EncodeQuery(sql, c.Capabilities)) }

// receive returns the next message of a reply. An error of the server's is a *wire.Error.
func (c *Conn) receive() ([]byte, error) {
	if err := c.Flush(); err != nil {
		return nil, err
	}
	payload, err := c.Receive(wire.MaxOutcomeSize)
	switch {
	case err != nil:
		return nil, err
	case len(payload) == 0:
		return nil, wire.ErrMalformed
	case payload[0] == wire.HeaderError:
		return nil, wire.ParseError(payload)
	default:
		return payload, nil
	}
}

// ReadOK reads the reply to a command that gives no rows. It is valid until the next read.
func (c *Conn) ReadOK() (wire.OK, error) {
	c.Limit(CallTimeout)
	defer c.Unlimit()
	payload, err := c.receive()
	if err != nil {
		return wire.OK{}, err
	}
	return wire.ParseOK(payload, c.Capabilities)
}

// ReadRows reads the reply to a query.
func (c *Conn) ReadRows() (rows [][]string, end wire.OK, err error) {
	c.Limit(CallTimeout)
	defer c.Unlimit()
	header, err := c.receive()
	if err != nil {
		return nil, end, err
	}
	columns := int(header[0])
	skipped := columns
	if c.Capabilities.Has(wire.OptionalMetadata) && header[len(header)-1] == 0 {
		skipped = 0
	}
	if !c.Capabilities.Has(wire.DeprecateEOF) {
		skipped++
	}
	if err := c.skip(skipped); err != nil {
		return nil, end, err
	}
	for range maxRows {
		payload, err := c.receive()
		if err != nil {
			return nil, end, err
		}
		if payload[0] == wire.HeaderEOF {
			end, err = wire.ParseOK(payload, c.Capabilities)
			return rows, end, err
		}
		row, err := wire.ParseRow(payload)
		if err != nil || len(row) != columns {
			return nil, end, wire.ErrMalformed
		}
		rows = append(rows, row)
	}
	return nil, end, errors.New("the query gave too many rows")
}

// ReadPrepared reads the reply to ComPrepare.
func (c *Conn) ReadPrepared() (wire.Prepared, error) {
	c.Limit(CallTimeout)
	defer c.Unlimit()
	payload, err := c.receive()
	if err != nil {
		return wire.Prepared{}, err
	}
	prepared, err := wire.ParsePrepared(payload, c.Capabilities)
	if err != nil {
		return prepared, err
	}
	return prepared, c.skip(prepared.Following)
}

func (c *Conn) skip(messages int) error {
	for range messages {
		if _, err := c.receive(); err != nil {
			return err
		}
	}
	return nil
}
