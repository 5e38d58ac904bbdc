package protocol

import (
	"encoding/json"
	"strconv"

	"github.com/pkg/errors"
)

// Format is the format version that every message carries. It changes only if an older reader would misread a newer
// message, so adding a field does not change it.
const Format = 1

// MaxMessageBytes is the largest message that Decode accepts. It is Kubernetes' limit on the size of an object's
// annotations.
const MaxMessageBytes = 256 << 10

// Message lists the types that are sent as whole messages. The other types in this package are their parts.
type Message interface {
	Settings | Record | Report | Status | Check | Task | Result | Declaration | Route | Stats | Audit | GatewayStats
}

// Encode returns the message as one line of JSON, with "format" as its first key.
func Encode[M Message](message M) (string, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return "", errors.Wrapf(err, "encoding %T", message)
	}
	// Every message has a field that is never omitted, so a key always follows the comma.
	return `{"format":` + strconv.Itoa(Format) + "," + string(body[1:]), nil
}

// Decode reads what Encode wrote. It ignores unknown fields, and rejects any format other than Format.
func Decode[M Message](text string) (M, error) {
	var message M
	if len(text) > MaxMessageBytes {
		return message, errors.Errorf("%T of %d bytes is over the limit of %d", message, len(text), MaxMessageBytes)
	}
	var header struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal([]byte(text), &header); err != nil {
		return message, errors.Wrapf(err, "decoding %T", message)
	}
	if header.Format != Format {
		return message, errors.Errorf("%T has format %d, and this release reads format %d", message, header.Format, Format)
	}
	err := json.Unmarshal([]byte(text), &message)
	return message, errors.Wrapf(err, "decoding %T", message)
}
