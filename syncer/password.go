package syncer

import (
	"bytes"
	"context"
	"unicode/utf8"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/password"
)

const (
	maxPasswordBytes = 256
	// maxClonePasswordBytes is MySQL's limit for a password with which one server logs in to another.
	maxClonePasswordBytes = 32
)

// passwordKey is one key of the cluster's own Secrets.
type passwordKey struct {
	secret, key string
	maxBytes    int
	// ref is the user's choice, in this field of the spec. Without one, the stored password stays.
	ref   *v1alpha1.SecretKeyRef
	field string
}

func (w *writer) setPassword(ctx context.Context, data secretData, wanted passwordKey) error {
	value, source := data[wanted.key], "the key "+wanted.key+" of the Secret "+wanted.secret
	if ref := wanted.ref; ref != nil {
		user, err := w.readUserSecret(ctx, wanted.field, ref.Name, ref.Key)
		if err != nil {
			return err
		}
		value, source = trimNewline(user[ref.Key]), wanted.field+": the key "+ref.Key+" of the Secret "+string(ref.Name)
	} else if len(value) == 0 {
		value = []byte(password.New())
	} else if trimmed := trimNewline(value); bytes.Equal(trimmed, trimNewline(trimmed)) {
		// Someone has edited the cluster's own Secret. A value with two newlines is left, or each pass would trim one more.
		value = trimmed
	}
	if err := checkPassword(value, wanted.maxBytes); err != nil {
		return invalidSecret("%s %v", source, err)
	}
	data[wanted.key] = value
	return nil
}

// trimNewline drops the one newline that an editor or echo adds.
func trimNewline(value []byte) []byte {
	if line, ok := bytes.CutSuffix(value, []byte("\n")); ok {
		return bytes.TrimSuffix(line, []byte("\r"))
	}
	return value
}

func checkPassword(value []byte, maxBytes int) error {
	switch {
	case len(value) == 0:
		return errors.New("is empty")
	case len(value) > maxBytes:
		return errors.Errorf("is longer than the %d bytes that MySQL takes", maxBytes)
	case bytes.IndexByte(value, 0) >= 0:
		return errors.New("holds a NUL byte, which MySQL does not take")
	case !utf8.Valid(value):
		return errors.New("is not valid UTF-8")
	}
	return nil
}
