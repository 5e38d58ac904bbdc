package upstream

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"time"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gateway/backend"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// The source sends a heartbeat after each heartbeatPeriod with nothing else to send. silenceLimit is far longer, because a
// source that searches a large binlog for the place to start may send none.
const heartbeatPeriod, silenceLimit = time.Second, time.Minute

// Dump is a source's binlog, as one event after another. It never acknowledges a commit, so it cannot take the place of
// one of the source's own followers.
type Dump struct {
	// ServerUUID is that of the server that sends it.
	ServerUUID string

	conn    *backend.Conn
	release func() bool
	// event is the rest of the message that is being read.
	event io.Reader
}

// DumpRequest says what a Dump is for.
type DumpRequest struct {
	// Held holds the transactions to leave out.
	Held gtid.Set
	// Claim, unless it is nil, is shown to the source's agent for as long as the Dump is open.
	Claim *protocol.Claim
	// EndsAtHead makes the Dump end, rather than wait, when it has sent all that is logged.
	EndsAtHead bool
}

// Dump asks for the binlog. It ends with the context, and must be closed.
func (s Server) Dump(ctx context.Context, request DumpRequest) (*Dump, error) {
	dialer := net.Dialer{Timeout: dialTimeout, KeepAliveConfig: backend.KeepAlive}
	socket, err := dialer.DialContext(ctx, "tcp", s.Address())
	if err != nil {
		return nil, errors.WithStack(err)
	}
	conn, err := backend.Greet(ctx, socket.(*net.TCPConn))
	if err != nil {
		return nil, err
	}
	d := &Dump{conn: conn, release: context.AfterFunc(ctx, conn.Close)}
	if err := s.begin(d, request); err != nil {
		d.Close()
		return nil, errors.Wrap(err, "asking for the binlog")
	}
	return d, nil
}

func (s Server) begin(d *Dump, request DumpRequest) error {
	const utf8mb4 = 45
	secure, err := s.tlsConfig()
	if err != nil {
		return err
	}
	if secure != nil && !d.conn.Greeting.Capabilities.Has(wire.TLS) {
		return driver.ErrNoTLS
	}
	login := wire.Login{Capabilities: wire.Protocol41 | wire.LongAuthData | wire.DeprecateEOF, MaxPacket: 1 << 30, Collation: utf8mb4, User: s.User}
	if err := d.conn.LogIn(login, wire.Password(s.Password), secure); err != nil {
		return err
	}
	// The variables have two names, of which each release reads one. With NONE, only the events from files have checksums.
	settings := fmt.Sprintf("SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', "+
		"@master_heartbeat_period = %[1]d, @source_heartbeat_period = %[1]d, net_write_timeout = 3600", heartbeatPeriod.Nanoseconds())
	if request.Claim != nil {
		claim, err := protocol.Encode(*request.Claim)
		if err != nil {
			return err
		}
		settings += ", @" + protocol.ClaimVariable + " = x'" + hex.EncodeToString([]byte(claim)) + "'"
	}
	if err := d.conn.Query(settings); err != nil {
		return err
	}
	if _, err := d.conn.ReadOK(); err != nil {
		return err
	}
	if err := d.conn.Query("SELECT @@server_uuid LIMIT 1"); err != nil {
		return err
	}
	rows, _, err := d.conn.ReadRows()
	if err != nil || len(rows) != 1 {
		return errors.Errorf("the server does not name itself (%v)", err)
	}
	d.ServerUUID = rows[0][0]
	if err := d.conn.Command(dumpCommand(request)); err != nil {
		return err
	}
	return d.conn.Flush()
}

func dumpCommand(request DumpRequest) []byte {
	const nonBlocking, firstPosition = 1, 4
	var flags uint16
	if request.EndsAtHead {
		flags = nonBlocking
	}
	held := binlog.EncodeGTIDs(request.Held)
	command := binary.LittleEndian.AppendUint16([]byte{wire.ComBinlogDumpGTID}, flags)
	// The source ends any other dump that has the same server ID.
	command = binary.LittleEndian.AppendUint32(command, rand.Uint32()|1<<31)
	command = binary.LittleEndian.AppendUint32(command, 0) // no file's name
	command = binary.LittleEndian.AppendUint64(command, firstPosition)
	return append(binary.LittleEndian.AppendUint32(command, uint32(len(held))), held...)
}

// Read returns io.EOF only at the head of a Dump that ends there.
func (d *Dump) Read(to []byte) (int, error) {
	for {
		d.conn.Limit(silenceLimit)
		if d.event != nil {
			n, err := d.event.Read(to)
			if n > 0 || err != io.EOF {
				return n, errors.Wrap(err, "receiving the binlog")
			}
		}
		message, err := d.conn.Next(nil)
		switch {
		case err != nil:
			return 0, errors.Wrap(err, "receiving the binlog")
		case message.EndsRows():
			return 0, io.EOF
		case message.First == wire.HeaderError:
			payload, err := d.conn.Take(wire.MaxLoginSize)
			if err != nil {
				return 0, errors.Wrap(err, "receiving the binlog")
			}
			return 0, wire.ParseError(payload)
		}
		d.event = d.conn.Rest(1)
	}
}

// Close ends the session.
func (d *Dump) Close() {
	d.release()
	d.conn.Close()
}
