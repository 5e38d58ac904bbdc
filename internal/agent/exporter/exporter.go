// Package exporter lets mysqld_exporter, in its own container, log in to mysqld.
//
// The exporter reads its option file only as it starts, so its password lasts as long as the pod. The init container
// makes the password before either container starts, and the agent gives it to mysqld at each start. No Secret holds it.
package exporter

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

const socketName = "mysqld.sock"

var passwordLine = regexp.MustCompile(`(?m)^password = ([-+_.A-Za-z0-9]+)$`)

// WriteConfig writes the option file with a new password. It keeps a file that is already there,
// because an init container can run again.
func WriteConfig(dir string) error {
	if password, err := ReadPassword(dir); password != "" || err != nil {
		return err
	}
	text := fmt.Sprintf("[client]\nuser = %s\nsocket = %s\npassword = %s\n", mysql.ExporterUser, filepath.Join(dir, socketName), password.New())
	// Only the pod's own containers mount the directory, and they may run as different users.
	return errors.WithStack(os.WriteFile(filepath.Join(dir, protocol.ExporterConfigName), []byte(text), 0o644))
}

// ReadPassword returns the password in the option file. It is empty if the pod has no exporter.
func ReadPassword(dir string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, protocol.ExporterConfigName))
	if match := passwordLine.FindSubmatch(text); match != nil {
		return string(match[1]), nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return "", errors.Wrap(err, "reading the exporter's option file")
}

// Relay listens on a socket in dir, and connects each client to mysqld's socket. The exporter cannot mount the
// directory of that socket, because it also holds the cluster's keys.
func Relay(ctx context.Context, dir, mysqldSocket string) error {
	path := filepath.Join(dir, socketName)
	_ = os.Remove(path) // an earlier container may have left its socket; if that stays, Listen fails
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
				go connect(ctx, exporter, mysqldSocket)
			} else {
				time.Sleep(time.Second)
			}
		}
	}()
	return nil
}

func connect(ctx context.Context, exporter net.Conn, socket string) {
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
