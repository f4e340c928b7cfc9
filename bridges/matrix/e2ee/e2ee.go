// Package e2ee gives a Matrix account end-to-end encryption, with its keys on
// the desk. It needs the build tag goolm; without it, Open says so.
package e2ee

import (
	"context"
	"errors"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/desk"
)

var (
	// ErrUnavailable means that the account can serve only unencrypted rooms.
	// The wrapping error gives the cure.
	ErrUnavailable = errors.New("encryption is unavailable")
	// ErrNoKey means that an event's key has not come. Try again when one does.
	ErrNoKey = errors.New("the key to this event has not come")
	// ErrUnreadable means that an event is damaged, replayed or forged. Skip it.
	ErrUnreadable = errors.New("this event cannot be decrypted")
)

// recoveryKeyName follows Settings.Prefix. The recovery key belongs to the account, not to a device.
const recoveryKeyName = "recovery"

// Settings describe one signed-in account.
type Settings struct {
	Client *mautrix.Client
	Desk   desk.Space
	// Prefix starts the key of each of the account's documents.
	Prefix string
	// Password and RecoveryKey are for cross-signing, and may be empty.
	Password, RecoveryKey string
}

// Room is an encrypted room as it now stands.
type Room struct {
	ID       id.RoomID
	Rotation event.EncryptionEventContent
	History  event.HistoryVisibility
	// Joined has everyone who is to get keys. It is false for those only invited.
	Joined map[id.UserID]bool
}

// RecoveryKey returns the key that was made for the account whose documents
// start with prefix, or "" if none was.
func RecoveryKey(ctx context.Context, space desk.Space, prefix string) (key string, err error) {
	_, err = space.Load(ctx, prefix+recoveryKeyName, &key)
	return key, err
}
