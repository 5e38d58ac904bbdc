package backup

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// The limits of format 1. Readers enforce them, so a release that exceeds any of them must write a new format.
const (
	format          = 1
	maxManifestSize = 48 << 20
	maxParts        = 250_000
	maxPartSize     = 32 << 20
	maxWindow       = 8 << 20
	maxEntries      = 2_000_000
	maxNameLength   = 1024
	maxInitCnf      = 64 << 10
)

// Manifest describes a backup.
type Manifest struct {
	// Time is a whole second. The backup holds no transaction that committed after it.
	Time time.Time `json:"time"`
	// GTIDs is gtid_executed of the server that verified the backup.
	GTIDs gtid.Set `json:"gtids"`
	// MysqlVersion and Image are the release and the image of that server.
	MysqlVersion string `json:"mysqlVersion"`
	Image        string `json:"image"`
	// InitCnf holds the settings that are fixed when a data directory is initialized.
	InitCnf string `json:"initCnf"`
	// Automatic is true of a backup that counts for retention, and that Prune may delete.
	Automatic bool `json:"automatic"`
	// DataSize is the sum of the files' sizes.
	DataSize int64  `json:"dataSize"`
	Parts    []Part `json:"parts"`
}

// Part is one stored piece of the stream. Its name follows from its index in Manifest.Parts.
type Part struct {
	Size int64 `json:"size"`
	// SHA256 is in hex.
	SHA256 string `json:"sha256"`
	// Tag is the storage.Object.Tag that the part had when it was written.
	Tag string `json:"tag"`
}

// StoredSize is the sum of the parts' sizes.
func (m Manifest) StoredSize() (size int64) {
	for _, part := range m.Parts {
		size += part.Size
	}
	return size
}

// Damaged is the error for stored data that is wrong, as opposed to a storage that fails. Trying again does not help.
type Damaged struct{ error }

// Damagedf returns a Damaged error.
func Damagedf(format string, args ...any) error { return Damaged{errors.Errorf(format, args...)} }

func isDamaged(err error) bool { return errors.As(err, new(Damaged)) }

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// checksumTrailer returns the end of a manifest: a last field with the SHA-256 of all lines before it. Without it, a
// changed digit in the manifest's time would go unnoticed.
func checksumTrailer(body []byte) string { return fmt.Sprintf("  \"checksum\": %q\n}\n", digest(body)) }

func (m Manifest) encode() ([]byte, error) {
	body, err := json.MarshalIndent(struct {
		Format int `json:"format"`
		Manifest
	}{format, m}, "", "  ")
	if err != nil {
		return nil, errors.Wrap(err, "encoding the manifest")
	}
	body = append(bytes.TrimSuffix(body, []byte("\n}")), ",\n"...)
	return append(body, checksumTrailer(body)...), nil
}

// decode parses and checks a manifest. Every error is Damaged, except the one for a format that is too new.
func decode(content []byte) (Manifest, error) {
	if len(content) > maxManifestSize {
		return Manifest{}, Damagedf("it is larger than %d MiB", maxManifestSize>>20)
	}
	var head struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(content, &head); err != nil {
		return Manifest{}, Damagedf("it cannot be parsed: %.200s", err)
	}
	if head.Format > format {
		return Manifest{}, errors.Errorf("it has format %d, and this release reads up to %d: upgrade the operator", head.Format, format)
	}
	if head.Format != format {
		return Manifest{}, Damagedf("it names no format")
	}
	end := len(content) - len(checksumTrailer(nil))
	if end < 0 || string(content[end:]) != checksumTrailer(content[:end]) {
		return Manifest{}, Damagedf("it does not match its checksum")
	}
	var stored struct {
		Manifest
		Parts partList `json:"parts"`
	}
	if err := json.Unmarshal(content, &stored); err != nil {
		return Manifest{}, Damagedf("%.200s", err)
	}
	stored.Manifest.Parts = stored.Parts
	if err := stored.validate(); err != nil {
		return Manifest{}, Damaged{err}
	}
	return stored.Manifest, nil
}

// partList checks each part while it is decoded, and stops at the first bad one. Millions of empty parts would
// otherwise take far more memory than their text.
type partList []Part

func (l *partList) UnmarshalJSON(content []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(content))
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return errors.New("its parts are no list")
	}
	for decoder.More() {
		var part Part
		if err := decoder.Decode(&part); err != nil {
			return errors.WithStack(err)
		}
		if err := part.validate(len(*l)); err != nil {
			return err
		}
		*l = append(*l, part)
	}
	return nil
}

func (p Part) validate(index int) error {
	switch {
	case index >= maxParts:
		return errors.Errorf("it has more than %d parts", maxParts)
	case p.Size < 1 || p.Size > maxPartSize:
		return errors.Errorf("%s cannot have %d bytes", partName(index), p.Size)
	case len(p.SHA256) != 2*sha256.Size || strings.Trim(p.SHA256, "0123456789abcdef") != "":
		return errors.Errorf("%s has no SHA-256", partName(index))
	}
	return nil
}

// validateMetadata checks the fields that the caller of Write supplies.
func (m Manifest) validateMetadata() error {
	notWord := func(text string) bool {
		return len(text) > maxNameLength || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	}
	switch {
	case m.Time.Unix() <= 0:
		return errors.New("it has no time")
	case notWord(m.MysqlVersion) || notWord(m.Image):
		return errors.New("its MySQL version or its image is malformed")
	case len(m.InitCnf) > maxInitCnf:
		return errors.Errorf("its settings are larger than %d KiB", maxInitCnf>>10)
	}
	return nil
}

func (m Manifest) validate() error {
	if len(m.Parts) == 0 {
		return errors.New("it has no parts")
	}
	if m.DataSize < 0 {
		return errors.Errorf("its data cannot have %d bytes", m.DataSize)
	}
	for index, part := range m.Parts {
		if err := part.validate(index); err != nil {
			return err
		}
	}
	return m.validateMetadata()
}
