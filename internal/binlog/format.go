package binlog

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/pkg/errors"
)

const (
	magic          = "\xfebin"
	encryptedMagic = "\xfdbin"

	// The body of a format description: format version (2 bytes), server version (50), time (4),
	// header size (1), a byte for each event type, and the checksum algorithm (1).
	formatVersion       = 4
	formatHeaderSizeAt  = headerSize + 56
	minFormatSize       = formatHeaderSizeAt + 2 + checksumSize
	maxFormatSize       = minFormatSize + 255
	noChecksum, withCRC = 0, 1
)

// format is what the start of a binlog says about the rest.
type format struct {
	// preamble is the magic number and the format description, as they would be in a closed file.
	preamble    []byte
	inUse       bool
	checksummed bool
}

func readFormat(file io.ReaderAt) (format, error) {
	start := make([]byte, len(magic)+maxFormatSize)
	n, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return format{}, errors.Wrap(err, "reading the format description")
	}
	switch string(start[:len(magic)]) {
	case magic:
	case encryptedMagic:
		return format{}, errors.New("the file is encrypted")
	default:
		return format{}, errors.New("the file is not a binlog")
	}

	description := start[len(magic):n]
	size := binary.LittleEndian.Uint32(start[len(magic)+sizeAt:])
	if size < minFormatSize || int64(size) > int64(len(description)) || eventType(description[typeAt]) != formatDescriptionEvent {
		return format{}, errors.New("the file does not start with a whole format description")
	}
	description = description[:size]
	if binary.LittleEndian.Uint16(description[headerSize:]) != formatVersion || description[formatHeaderSizeAt] != headerSize {
		return format{}, errors.New("the file's format is unknown")
	}

	// mysqld changes this flag in place, so the checksum is computed with the flag cleared.
	inUse := description[flagsAt]&inUseFlag != 0
	description[flagsAt] &^= inUseFlag

	// This event has room for a checksum even if the others have none.
	covered, checksum := description[:size-checksumSize], description[size-checksumSize:]
	algorithm := covered[len(covered)-1]
	if algorithm != noChecksum && algorithm != withCRC {
		return format{}, errors.Errorf("checksum algorithm %d is unknown", algorithm)
	}
	if algorithm == withCRC && crc32.ChecksumIEEE(covered) != binary.LittleEndian.Uint32(checksum) {
		return format{}, errors.New("the format description has a bad checksum")
	}
	return format{preamble: start[:len(magic)+len(description)], inUse: inUse, checksummed: algorithm == withCRC}, nil
}
