//go:build goolm

package e2ee

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"maunium.net/go/mautrix"
)

// crossSign signs the device with the account's identity, which it makes if there is none.
func (d *Device) crossSign(ctx context.Context) error {
	var signed bool
	if _, err := d.store.get(ctx, "signed", &signed); err != nil || signed {
		return err
	}
	key, err := RecoveryKey(ctx, d.settings.Desk, d.settings.Prefix)
	if err != nil {
		return err
	}
	key = cmp.Or(d.settings.RecoveryKey, key)
	self := d.machine.Client.UserID
	found, err := d.machine.Client.QueryKeys(ctx, &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{self: {}}})
	if err != nil {
		return err
	}
	if _, exists := found.MasterKeys[self]; !exists {
		if key, err = d.makeIdentity(ctx); err != nil {
			return fmt.Errorf("make an identity: %w", err)
		}
	}
	if key == "" {
		return errors.New("the account has an identity from elsewhere, so give its recovery_key")
	}
	if err := d.machine.VerifyWithRecoveryKey(ctx, key); err != nil {
		return fmt.Errorf("use the recovery key: %w", err)
	}
	return d.store.put("signed", true)
}

// makeIdentity publishes the identity last, so that it never exists without a stored recovery key.
func (d *Device) makeIdentity(ctx context.Context) (recoveryKey string, err error) {
	key, err := d.machine.SSSS.GenerateAndUploadKey(ctx, "")
	if err != nil {
		return "", err
	}
	if err := d.settings.Desk.Save(ctx, d.settings.Prefix+recoveryKeyName, key.RecoveryKey()); err != nil {
		return "", err
	}
	identity, err := d.machine.GenerateCrossSigningKeys()
	if err != nil {
		return "", err
	}
	if err := d.machine.UploadCrossSigningKeysToSSSS(ctx, key, identity); err != nil {
		return "", err
	}
	if err := d.machine.SSSS.SetDefaultKeyID(ctx, key.ID); err != nil {
		return "", err
	}
	return key.RecoveryKey(), d.machine.PublishCrossSigningKeys(ctx, identity, func(challenge *mautrix.RespUserInteractive) any {
		return &mautrix.ReqUIAuthLogin{
			Type: mautrix.AuthTypePassword, Session: challenge.Session,
			User: d.machine.Client.UserID.String(), Password: d.settings.Password,
		}
	})
}
