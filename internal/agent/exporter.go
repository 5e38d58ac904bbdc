package agent

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/protocol"
)

// The exporter reads its option file only as it starts. So its password is the pod's: made before either container
// starts, given to mysqld at each of its starts, and in no Secret.

const exporterSocketName = "mysqld.sock"

var exporterPasswordLine = regexp.MustCompile(`(?m)^password = ([-+_.A-Za-z0-9]+)$`)

// writeExporterConfig keeps a file that is there, because an init container can run again.
func writeExporterConfig(dir string) error {
	if password, err := readExporterPassword(dir); password != "" || err != nil {
		return err
	}
	text := fmt.Sprintf("[client]\nuser = %s\nsocket = %s\npassword = %s\n", mysql.ExporterUser, filepath.Join(dir, exporterSocketName), password.New())
	// Only those two containers mount it, and they may run as different users.
	return errors.WithStack(os.WriteFile(filepath.Join(dir, protocol.ExporterConfigName), []byte(text), 0o644))
}

// readExporterPassword returns none if the pod has no exporter.
func readExporterPassword(dir string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, protocol.ExporterConfigName))
	if match := exporterPasswordLine.FindSubmatch(text); match != nil {
		return string(match[1]), nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return "", errors.Wrap(err, "reading the exporter's option file")
}

// relayExporter gives the exporter a way to mysqld's socket, whose own folder also holds the cluster's keys.
func relayExporter(ctx context.Context, dir, mysqldSocket string) error {
	path := filepath.Join(dir, exporterSocketName)
	_ = os.Remove(path) // an earlier container's; if it stays, listening fails
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err == nil {
		err = os.Chmod(path, 0o666)
	}
	if err != nil {
		return errors.Wrap(err, "making the exporter's socket")
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for ctx.Err() == nil {
			if exporter, err := listener.Accept(); err == nil {
				go relay(ctx, exporter, mysqldSocket)
			} else {
				time.Sleep(time.Second)
			}
		}
	}()
	return nil
}

func relay(ctx context.Context, exporter net.Conn, socket string) {
	defer exporter.Close()
	server, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, "unix", socket)
	if err != nil {
		return // the exporter reports mysql_up 0
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, exporter)
	}()
	_, _ = io.Copy(exporter, server)
}
