package protocol

import (
	"encoding/json"
	"strconv"

	"github.com/pkg/errors"
)

// Format is the version of every message. It changes only if an older reader would misread a newer message.
const Format = 1

// MaxMessageBytes bounds every message. Kubernetes allows an object's annotations no more.
const MaxMessageBytes = 256 << 10

// Message is one of the things that are sent.
type Message interface {
	Settings | Record | Report | Status | Check | Task | Result | Declaration | Route | Stats
}

// Encode returns the message as one line of JSON, with its format.
func Encode[M Message](message M) (string, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return "", errors.Wrapf(err, "encoding %T", message)
	}
	// Every message has a field that is never left out, so the comma is always right.
	return `{"format":` + strconv.Itoa(Format) + "," + string(body[1:]), nil
}

// Decode reads what Encode wrote.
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
