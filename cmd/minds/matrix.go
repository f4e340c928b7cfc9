package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"minds/bridges/matrix"
	"minds/config"
	"minds/console"
)

type matrixCmd struct {
	Registration registrationCmd `cmd:"" help:"Print the file that registers the application service with its homeserver."`
	RecoveryKey  recoveryKeyCmd  `cmd:"" help:"Print the cross-signing recovery key of a Mind's account."`
}

type matrixConnection struct {
	Connection string `placeholder:"NAME" help:"Which Matrix connection, if there are several."`
}

func (m matrixConnection) find(h home) (config.Matrix, error) {
	settings, err := config.Load(string(h))
	if err != nil {
		return config.Matrix{}, err
	}
	for _, c := range settings.Matrix {
		if c.Name == m.Connection || m.Connection == "" && len(settings.Matrix) == 1 {
			return c, nil
		}
	}
	return config.Matrix{}, errors.New("name one of the connections under matrix in minds.yaml with --connection")
}

type registrationCmd struct{ matrixConnection }

func (r registrationCmd) Run(h home) error {
	connection, err := r.find(h)
	if err != nil {
		return err
	}
	file, err := matrix.Registration(connection)
	if err == nil {
		_, err = os.Stdout.Write(file)
	}
	return err
}

type recoveryKeyCmd struct {
	Mind string `arg:"" help:"The Mind."`
	matrixConnection
}

func (r recoveryKeyCmd) Run(ctx context.Context, h home) error {
	connection, err := r.find(h)
	if err != nil {
		return err
	}
	return h.withClient(func(c *client) error {
		key, err := call[string](ctx, c, "internal/recovery-key", recoveryKeyRequest{connection.Name, r.Mind})
		if err == nil {
			fmt.Println(key)
		}
		return err
	})
}

type recoveryKeyRequest struct{ Connection, Mind string }

// recoveryKey serves the command above, from the process that has the desk open.
func (a *assembly) recoveryKey(r *http.Request) (string, error) {
	asked, err := console.Body[recoveryKeyRequest](r)
	if err != nil {
		return "", err
	}
	for _, c := range a.host.Config().Matrix {
		if c.Name == asked.Connection {
			return matrix.RecoveryKey(r.Context(), c, a.stores.desk, asked.Mind)
		}
	}
	return "", errors.New("the running host was started without that connection")
}
