package plugin

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

// bundle is a support bundle in memory, and the result of `report`.
type bundle struct {
	// File is the path of the .tar.gz.
	File string `json:"file"`
	// Missing says what could not be collected.
	Missing []string `json:"missing,omitempty"`

	// files holds the redacted text of each file, under its path in the archive.
	files map[string]string
}

func (b *bundle) writeText(w io.Writer) {
	for _, missing := range b.Missing {
		fmt.Fprintln(w, "not collected:", printable(missing))
	}
	fmt.Fprintf(w, "Wrote %s. It holds no Secret and no statement, but names and addresses: look through it before you share it.\n", b.File)
}

// save writes the archive, with every file under this directory. It never replaces an existing file.
func (b *bundle) save(directory string) error {
	var packed bytes.Buffer
	if err := b.pack(&packed, directory); err != nil {
		return err
	}
	file, err := os.OpenFile(b.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := packed.WriteTo(file); err != nil {
		return err
	}
	return file.Close()
}

func (b *bundle) pack(w io.Writer, directory string) error {
	compressor := gzip.NewWriter(w)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		text := b.files[name]
		if err := archive.WriteHeader(&tar.Header{Name: path.Join(directory, name), Mode: 0o600, Size: int64(len(text)), ModTime: time.Now()}); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, text); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return compressor.Close()
}
