package wire

// Capabilities are the options of the protocol that a client and a server have agreed on.
type Capabilities uint32

// The capabilities that the gateway acts on.
const (
	ConnectWithDB    Capabilities = 1 << 3
	Compress         Capabilities = 1 << 5
	Protocol41       Capabilities = 1 << 9
	TLS              Capabilities = 1 << 11
	SecureConnection Capabilities = 1 << 15
	MultiStatements  Capabilities = 1 << 16
	PluginAuth       Capabilities = 1 << 19
	ConnectAttrs     Capabilities = 1 << 20
	LongAuthData     Capabilities = 1 << 21
	SessionTrack     Capabilities = 1 << 23
	DeprecateEOF     Capabilities = 1 << 24
	OptionalMetadata Capabilities = 1 << 25
	CompressZstd     Capabilities = 1 << 26
	QueryAttributes  Capabilities = 1 << 27
	// Extension announces further capabilities, which may change the protocol in ways that the gateway does not know.
	Extension Capabilities = 1 << 29
)

// Has reports whether all of these capabilities are set.
func (c Capabilities) Has(wanted Capabilities) bool { return c&wanted == wanted }

// Status holds the flags with which a server ends each result.
type Status uint16

// The status flags that the gateway acts on.
const (
	InTransaction      Status = 1 << 0
	Autocommit         Status = 1 << 1
	MoreResults        Status = 1 << 3
	CursorExists       Status = 1 << 6
	LastRowSent        Status = 1 << 7
	NoBackslashEscapes Status = 1 << 9
	StateChanged       Status = 1 << 14
)

// Has reports whether this flag is set.
func (s Status) Has(flag Status) bool { return s&flag != 0 }

// The first byte of a client's command.
const (
	ComQuit            = 0x01
	ComInitDB          = 0x02
	ComQuery           = 0x03
	ComFieldList       = 0x04
	ComStatistics      = 0x09
	ComProcessKill     = 0x0c
	ComPing            = 0x0e
	ComChangeUser      = 0x11
	ComBinlogDump      = 0x12
	ComRegisterReplica = 0x15
	ComPrepare         = 0x16
	ComExecute         = 0x17
	ComSendLongData    = 0x18
	ComCloseStatement  = 0x19
	ComResetStatement  = 0x1a
	ComSetOption       = 0x1b
	ComFetch           = 0x1c
	ComBinlogDumpGTID  = 0x1e
	ComResetConnection = 0x1f
	ComClone           = 0x20
)

// The first byte of a server's message.
const (
	HeaderOK        = 0x00
	HeaderMoreData  = 0x01
	HeaderLocalFile = 0xfb
	// HeaderEOF ends a list of columns or rows. In a login it asks for another plugin.
	HeaderEOF   = 0xfe
	HeaderError = 0xff
)

// EndsRows reports whether a message ends a list of columns or rows. A row can start with the same byte, but only if
// it fills its packet.
func (m Message) EndsRows() bool { return m.First == HeaderEOF && m.Length < MaxPayload }
