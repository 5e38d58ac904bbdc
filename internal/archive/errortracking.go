package archive

import (
	"context"
	"io"

	"github.com/pkg/errors"
)

// errorTrackingReader remembers a failure of its source, which a decoder would pass off as bad data.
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

// errorTrackingWriter does the same for a destination, and ends a long copy with its context.
type errorTrackingWriter struct {
	ctx context.Context
	to  io.Writer
	err error
}

func (w *errorTrackingWriter) Write(content []byte) (n int, err error) {
	if err = w.ctx.Err(); err == nil {
		n, err = w.to.Write(content)
	}
	if err != nil {
		w.err = err
	}
	return n, errors.WithStack(err)
}
