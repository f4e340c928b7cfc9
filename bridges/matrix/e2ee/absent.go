//go:build !goolm

package e2ee

import (
	"context"
	"fmt"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// ErrNotBuilt is nil in a build with encryption.
var ErrNotBuilt = fmt.Errorf("%w: this program was built without it, so install it with `go install -tags goolm ./cmd/minds`", ErrUnavailable)

// Device is never made in this build.
type Device struct{}

// Open fails with ErrNotBuilt.
func Open(context.Context, Settings) (*Device, error) { return nil, ErrNotBuilt }

// Close does nothing.
func (*Device) Close() {}

// Receive fails with ErrNotBuilt.
func (*Device) Receive(context.Context, *mautrix.RespSync) error { return ErrNotBuilt }

// Decrypt fails with ErrNotBuilt.
func (*Device) Decrypt(context.Context, *event.Event) (*event.Event, error) { return nil, ErrNotBuilt }

// HasKey fails with ErrNotBuilt.
func (*Device) HasKey(context.Context, id.RoomID, id.SessionID) (bool, error) {
	return false, ErrNotBuilt
}

// RequestKey does nothing.
func (*Device) RequestKey(context.Context, *event.Event) {}

// Encrypt fails with ErrNotBuilt.
func (*Device) Encrypt(context.Context, Room, event.Type, any) (*event.EncryptedEventContent, error) {
	return nil, ErrNotBuilt
}
