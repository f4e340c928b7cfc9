package matrix

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"

	"github.com/goccy/go-yaml"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"minds/config"
)

// errUnregistered is not fatal, since the cure lies with the homeserver.
var errUnregistered = errors.New("the homeserver does not know this application service: " +
	"give it the file from `minds matrix registration`, and restart it")

// Registration returns the file that introduces a connection's application
// service to its homeserver. It holds the token, and is the same each time.
//
// It names no address to push events to. Each Mind syncs for itself, so the
// host needs no listener, and any process can take the connection over.
func Registration(c config.Matrix) ([]byte, error) {
	service := c.Appservice
	if service == nil {
		return nil, fmt.Errorf("the Matrix connection %q has no appservice section", c.Name)
	}
	unusedToken := sha256.Sum256([]byte("hs_token " + string(service.Token)))
	users := "^@" + regexp.QuoteMeta(service.Prefix) + ".*:" + regexp.QuoteMeta(service.ServerName) + "$"
	return yaml.Marshal(map[string]any{
		"id":       service.Prefix + "host",
		"url":      nil,
		"as_token": string(service.Token),
		"hs_token": hex.EncodeToString(unusedToken[:]),
		// This user cannot sync. No Mind gets its name, which is not a valid encoding of an id.
		"sender_localpart": service.Prefix + "_-host",
		"rate_limited":     false,
		"namespaces":       map[string]any{"users": []any{map[string]any{"exclusive": true, "regex": users}}},
	})
}

// actThroughAppservice makes the client's user and device, unless they exist.
func actThroughAppservice(ctx context.Context, client *mautrix.Client, service config.MatrixAppservice, device id.DeviceID) error {
	client.AccessToken = string(service.Token)
	if err := tryAppservice(ctx, client, service); err != nil {
		return err
	}
	_, _, err := client.Register(ctx, &mautrix.ReqRegister[any]{
		Type: mautrix.AuthTypeAppservice, Username: client.UserID.Localpart(), InhibitLogin: true,
	})
	if err != nil && !errors.Is(err, mautrix.MUserInUse) {
		return err
	}
	client.SetAppServiceUserID = true
	if device != "" {
		if _, err := client.GetDeviceInfo(ctx, device); !errors.Is(err, mautrix.MNotFound) {
			client.DeviceID, client.SetAppServiceDeviceID = device, true
			return err
		}
	}
	return client.CreateDeviceMSC4190(ctx, id.DeviceID(rand.Text()[:10]), deviceName)
}

// tryAppservice checks the client's token as that of the service itself.
func tryAppservice(ctx context.Context, client *mautrix.Client, service config.MatrixAppservice) error {
	who, err := client.Whoami(ctx)
	if errors.Is(err, mautrix.MUnknownToken) {
		return errUnregistered
	}
	if err == nil && who.UserID.Homeserver() != service.ServerName {
		return fmt.Errorf("server_name is %s, but this homeserver is %s", service.ServerName, who.UserID.Homeserver())
	}
	return err
}
