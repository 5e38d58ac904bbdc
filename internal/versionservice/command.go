package versionservice

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"
)

// Command returns the subcommand that serves a catalogue.
func Command() *cobra.Command {
	var catalogue, listen string
	command := &cobra.Command{
		Use:   "version-service",
		Short: "Serve a catalogue of images as a version service",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if catalogue == "" {
				return errors.New("--catalogue is required")
			}
			handler, err := Handler(catalogue)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
			if err != nil {
				return errors.Wrap(err, "--listen")
			}
			slog.Info("Serving", "address", listener.Addr().String())
			return serve(ctx, listener, handler)
		},
	}
	command.Flags().StringVar(&catalogue, "catalogue", "", "YAML or JSON file that lists the images; changes need no restart (required)")
	command.Flags().StringVar(&listen, "listen", ":8080", "address to serve on")
	return command
}

// serve returns once ctx has ended and the requests in flight have been answered.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    callTimeout,
		WriteTimeout:   callTimeout,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 16 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Wrap(err, "serving")
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*callTimeout)
	defer cancel()
	return errors.Wrap(server.Shutdown(grace), "stopping")
}
