package versionservice

import (
	"bytes"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/pkg/errors"
)

// catalogueFile is a catalogue's file, and the last valid content that it had.
type catalogueFile struct {
	path string

	mutex     sync.Mutex
	text      []byte
	catalogue reply
	problem   string // The error that was last logged, so that it is not logged again.
}

// current returns the catalogue, or the last valid one if the file is now invalid. It reads the file every time,
// because requests are rare, and no file watch sees every way of replacing a file.
func (f *catalogueFile) current() reply {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	err := f.load()
	switch {
	case err == nil:
		f.problem = ""
	case err.Error() != f.problem:
		f.problem = err.Error()
		slog.Error("Still serving the last good catalogue", "problem", f.problem)
	}
	return f.catalogue
}

func (f *catalogueFile) load() error {
	text, err := readFile(f.path)
	if err != nil {
		return errors.Wrap(err, "reading the catalogue")
	}
	if f.text != nil && bytes.Equal(text, f.text) {
		return nil
	}
	catalogue, err := parseCatalogue(text)
	if err != nil {
		return errors.Wrapf(err, "the catalogue %s", f.path)
	}
	f.text, f.catalogue = text, catalogue
	slog.Info("Read the catalogue", "path", f.path)
	return nil
}

func readFile(path string) ([]byte, error) {
	// Opening a named pipe could block for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if len(text) > maxSize {
		return nil, errors.Errorf("%s is larger than %d MiB", path, maxSize>>20)
	}
	return text, err
}
