package matrix

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/bridges/matrix/e2ee"
	"minds/config"
	"minds/desk"
)

const (
	deviceName = "minds"
	keysPrefix = "keys/"
)

// login is the device that an account keeps from one start to the next.
type login struct {
	Device id.DeviceID `json:"device"`
	// Token is set when it was issued for a password.
	Token string `json:"token,omitempty"`
}

// transport keeps enough idle connections for every account's long poll to reuse one.
var transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConnsPerHost = t.MaxIdleConns
	return t
}()

// userOf returns a Mind's user id, if it has an account on the connection.
func userOf(c config.Matrix, mind string) (id.UserID, bool) {
	if account, ok := c.Accounts[mind]; ok {
		return id.UserID(account.User), true
	}
	if c.Appservice == nil {
		return "", false
	}
	return id.NewUserID(c.Appservice.Prefix+id.EncodeUserLocalpart(mind), c.Appservice.ServerName), true
}

// RecoveryKey returns the cross-signing recovery key that was made for a Mind's account.
func RecoveryKey(ctx context.Context, c config.Matrix, store desk.Store, mind string) (string, error) {
	user, ok := userOf(c, mind)
	if !ok {
		return "", fmt.Errorf("%s has no account on the Matrix connection %q", mind, c.Name)
	}
	recovery, err := e2ee.RecoveryKey(ctx, desk.Space{Store: store, Name: desk.ConnectionSpace(c.Name)}, key(user, keysPrefix))
	if err == nil && recovery == "" {
		err = fmt.Errorf("no recovery key has been made for %s: that happens when an account without cross-signing first connects", user)
	}
	return recovery, err
}

// newClient returns a client that waits out rate limits and brief outages.
func newClient(c config.Matrix, user id.UserID, token config.Secret) (*mautrix.Client, error) {
	client, err := mautrix.NewClient(c.Homeserver, user, string(token))
	if err != nil {
		return nil, fmt.Errorf("%w: homeserver: %w", bridges.ErrFatal, err)
	}
	client.Client.Transport = transport
	client.DefaultHTTPRetries, client.DefaultHTTPBackoff = 3, 200*time.Millisecond
	return client, nil
}

// signIn leaves a client with a working token, on the stored device if that still exists.
func (a *account) signIn(ctx context.Context) error {
	var stored login
	_, err := a.session.Desk.Load(ctx, key(a.user, "login"), &stored)
	if err != nil {
		return fmt.Errorf("read the desk: %w", err)
	}
	settings, own := a.config.Accounts[a.mind]
	if a.client, err = newClient(a.config, a.user, settings.Token); err != nil {
		return err
	}
	current := login{}
	switch {
	case !own:
		err = actThroughAppservice(ctx, a.client, *a.config.Appservice, stored.Device)
	case settings.Token != "":
		err = adoptToken(ctx, a.client)
	default:
		err = resumeOrLogIn(ctx, a.client, stored, settings.Password)
		current.Token = a.client.AccessToken
	}
	if current.Device = a.client.DeviceID; err != nil || current == stored {
		return explain(err)
	}
	return a.save(ctx, "login", current)
}

// adoptToken learns the device that the client's token belongs to.
func adoptToken(ctx context.Context, client *mautrix.Client) error {
	who, err := client.Whoami(ctx)
	if err != nil {
		return err
	}
	if who.UserID != client.UserID {
		return fmt.Errorf("%w: the token belongs to %s, not to %s", bridges.ErrFatal, who.UserID, client.UserID)
	}
	client.DeviceID = who.DeviceID
	return nil
}

// resumeOrLogIn keeps the device and its keys after a soft logout, and makes a new one after any other.
func resumeOrLogIn(ctx context.Context, client *mautrix.Client, stored login, password config.Secret) error {
	if stored.Token != "" {
		client.AccessToken = stored.Token
		err := adoptToken(ctx, client)
		var failure mautrix.HTTPError
		if !errors.Is(err, mautrix.MUnknownToken) || !errors.As(err, &failure) {
			return err
		}
		if soft, _ := failure.RespError.ExtraData["soft_logout"].(bool); soft {
			client.DeviceID = stored.Device
		}
		client.AccessToken = ""
	}
	return logIn(ctx, client, password)
}

func logIn(ctx context.Context, client *mautrix.Client, password config.Secret) error {
	user := client.UserID
	client.IgnoreRateLimit = true // the wait can be minutes, so it is reported
	defer func() { client.IgnoreRateLimit = false }()
	_, err := client.Login(ctx, &mautrix.ReqLogin{
		Type:       mautrix.AuthTypePassword,
		Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: user.String()},
		Password:   string(password), DeviceID: client.DeviceID, InitialDeviceDisplayName: deviceName, StoreCredentials: true,
	})
	if errors.Is(err, mautrix.MForbidden) {
		return fmt.Errorf("%w: the homeserver refuses the password for %s: check user and password", bridges.ErrFatal, user)
	}
	return err
}

// explain adds the cure to a failure to sign in.
func explain(err error) error {
	var failure mautrix.HTTPError
	switch {
	case err == nil || errors.Is(err, bridges.ErrFatal):
		return err
	case errors.Is(err, mautrix.MUnknownToken):
		return fmt.Errorf("%w: the homeserver no longer accepts the token: give a new one, or a password", bridges.ErrFatal)
	case errors.Is(err, mautrix.MLimitExceeded):
		return fmt.Errorf("the homeserver allows another login in %s (a token or the application service needs none): %w", askedDelay(err), err)
	case errors.As(err, &failure) && failure.RespError == nil:
		return fmt.Errorf("no homeserver answers, so check its address: %w", err)
	}
	return fmt.Errorf("sign in: %w", err)
}
