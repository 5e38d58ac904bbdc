package versionservice

import (
	"bytes"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/pkg/errors"
)

// catalogueFile is a catalogue file, and the last good thing that it said.
type catalogueFile struct {
	path string

	mutex     sync.Mutex
	text      []byte
	catalogue reply
	problem   string // the last one logged
}

// current reads the file every time: requests are rare, and no watch sees every way of replacing a file.
func (s *catalogueFile) current() reply {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch err := s.load(); {
	case err == nil:
		s.problem = ""
	case err.Error() != s.problem:
		s.problem = err.Error()
		slog.Error("Still serving the last good catalogue", "problem", s.problem)
	}
	return s.catalogue
}

func (s *catalogueFile) load() error {
	text, err := readFile(s.path)
	if err != nil {
		return errors.Wrap(err, "reading the catalogue")
	}
	if s.text != nil && bytes.Equal(text, s.text) {
		return nil
	}
	catalogue, err := parseCatalogue(text)
	if err != nil {
		return errors.Wrapf(err, "the catalogue %s", s.path)
	}
	s.text, s.catalogue = text, catalogue
	slog.Info("Read the catalogue", "path", s.path)
	return nil
}

func readFile(path string) ([]byte, error) {
	// Opening a pipe could wait for ever.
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
