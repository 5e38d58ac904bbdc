package archive

import (
	"context"
	"io"

	"github.com/pkg/errors"
)

// errorTrackingReader remembers an error of its source. A decoder would report a broken download as bad data, and the
// caller must tell the two apart.
type errorTrackingReader struct {
	from io.Reader
	err  error
}

func (w *errorTrackingReader) Read(into []byte) (int, error) {
	n, err := w.from.Read(into)
	if err != nil && err != io.EOF { // A wrapped EOF is a connection that broke.
		w.err = err
	}
	return n, err
}

// errorTrackingWriter remembers an error of its destination, for the same reason. It also fails once its context has
// ended, which stops a long copy.
type errorTrackingWriter struct {
	ctx context.Context
	to  io.Writer
	err error
}

func (w *errorTrackingWriter) Write(content []byte) (n int, err error) {
	err = w.ctx.Err()
	if err == nil {
		n, err = w.to.Write(content)
	}
	if err != nil {
		w.err = err
	}
	return n, errors.WithStack(err)
}
