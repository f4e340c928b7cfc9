//go:build goolm

package e2ee

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/id"

	"minds/desk"
)

// ErrNotBuilt is nil in a build with encryption.
var ErrNotBuilt error

// Device is one account's lasting device. Its methods are safe for concurrent use.
type Device struct {
	settings Settings

	// mu lets one operation use the machine at a time, so that each commits only its own changes.
	mu     sync.Mutex
	closed bool
	// machine is nil after a failure of the desk, until it is loaded again.
	machine *crypto.OlmMachine
	store   *store
	shared  sharedRooms
	// wedged are the devices whose Olm messages failed during this operation.
	wedged map[id.SenderKey]id.UserID
}

// Open loads the client's device, or makes, publishes and cross-signs its keys.
func Open(ctx context.Context, s Settings) (*Device, error) {
	if s.Client.DeviceID == "" {
		return nil, fmt.Errorf("%w: the token has no device, so give a password or a token from a login", ErrUnavailable)
	}
	d := &Device{settings: s}
	if err := d.use(ctx, func() error { return d.publish(ctx) }); err != nil {
		return nil, err
	}
	if err := d.use(ctx, func() error { return d.crossSign(ctx) }); err != nil {
		slog.Warn("the Matrix device is not cross-signed, so some clients will withhold keys from it", "user", s.Client.UserID, "error", err)
	}
	return d, nil
}

// Close waits for the operation in hand and refuses later ones, so that two
// Devices never write the same keys.
func (d *Device) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
}

// use runs one operation and commits its changes. The machine only logs many
// failures of its store, so they are caught here, and what is in memory is dropped.
func (d *Device) use(ctx context.Context, operation func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errors.New("the account is reconnecting")
	}
	if d.machine == nil {
		if err := d.load(ctx); err != nil {
			return fmt.Errorf("load keys: %w", err)
		}
	}
	err := operation()
	if failure := d.store.Flush(ctx); failure != nil {
		d.machine = nil
		return fmt.Errorf("store keys: %w", failure)
	}
	return err
}

func (d *Device) devicePrefix() string { return d.settings.Prefix + "device/" }

func (d *Device) load(ctx context.Context) error {
	base := d.settings.Client
	d.store = newStore(d.settings.Desk, d.devicePrefix()+string(base.DeviceID)+"/")
	d.shared, d.wedged = sharedRooms{}, map[id.SenderKey]id.UserID{}
	client := &mautrix.Client{
		HomeserverURL: base.HomeserverURL, UserID: base.UserID, DeviceID: base.DeviceID, AccessToken: base.AccessToken,
		SetAppServiceUserID: base.SetAppServiceUserID, SetAppServiceDeviceID: base.SetAppServiceDeviceID,
		UserAgent: base.UserAgent, Log: base.Log, DefaultHTTPRetries: base.DefaultHTTPRetries, DefaultHTTPBackoff: base.DefaultHTTPBackoff,
		Client: &http.Client{Timeout: base.Client.Timeout, Transport: storeFirst{d.store, base.Client.Transport}},
	}
	machine := crypto.NewOlmMachine(client, nil, d.store, d.shared)
	machine.DisableRatchetTracking = true
	machine.DisableDeviceChangeKeyRotation = true // Encrypt does this
	machine.NeedsUnwedgeCallback = func(_ context.Context, user id.UserID, key id.SenderKey) { d.wedged[key] = user }
	machine.Destroy() // ends only its background work, which would run outside mu
	if err := machine.Load(ctx); err != nil {
		return err
	}
	d.machine = machine
	return nil
}

// storeFirst commits keys before anything made from them is sent, so that a
// crash never rolls back a ratchet or loses a published key.
type storeFirst struct {
	store *store
	next  http.RoundTripper
}

func (t storeFirst) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.Contains(r.URL.Path, "/sendToDevice/") && !strings.HasSuffix(r.URL.Path, "/keys/upload") {
		return t.next.RoundTrip(r)
	}
	err := r.Context().Err()
	if err == nil {
		err = t.store.Flush(r.Context())
	}
	if err != nil {
		return nil, errors.Join(err, r.Body.Close())
	}
	return t.next.RoundTrip(r)
}

// publish uploads a new device's keys, unless the homeserver holds others for it.
func (d *Device) publish(ctx context.Context) error {
	if d.machine.GetAccount().Shared {
		return nil
	}
	self := d.machine.OwnIdentity()
	found, err := d.machine.Client.QueryKeys(ctx, &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{self.UserID: {self.DeviceID}}})
	if err != nil {
		return err
	}
	if held := found.DeviceKeys[self.UserID][self.DeviceID].Keys.GetCurve25519(self.DeviceID); held != "" && held != self.IdentityKey {
		return fmt.Errorf("%w: another client holds the keys of this token's device, so give a password or a token from a new login", ErrUnavailable)
	}
	if err := d.discardOtherDevices(ctx); err != nil {
		return err
	}
	return d.machine.ShareKeys(ctx, 0)
}

// discardOtherDevices removes the keys of devices that were logged out.
func (d *Device) discardOtherDevices(ctx context.Context) error {
	space := d.settings.Desk
	docs, err := space.Store.List(ctx, space.Name, desk.Range{Prefix: d.devicePrefix()})
	if err != nil {
		return err
	}
	return space.Update(ctx, func(tx *desk.Tx) error {
		for _, doc := range docs {
			if !strings.HasPrefix(doc.Key, d.store.prefix) {
				tx.Delete(doc.Key)
			}
		}
		return nil
	})
}
