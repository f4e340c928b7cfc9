package matrix

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/bridges/matrix/e2ee"
	"minds/config"
)

// Check implements bridges.Checker. A password is tried on a device that is removed again.
func (b *Bridge) Check(ctx context.Context) []bridges.Finding {
	var findings []bridges.Finding
	note := func(subject, fact string, err error) {
		if err != nil {
			fact = explain(err).Error()
		}
		findings = append(findings, bridges.Finding{Text: subject + ": " + fact, Problem: err != nil})
	}
	for _, mind := range slices.Sorted(maps.Keys(b.config.Accounts)) {
		account := b.config.Accounts[mind]
		note(mind, "signs in as "+account.User, b.tryAccount(ctx, account))
	}
	if service := b.config.Appservice; service != nil {
		client, err := newClient(b.config, "", service.Token)
		if err == nil {
			err = tryAppservice(ctx, client, *service)
		}
		note("application service", fmt.Sprintf("registered; each Mind is @%s<id>:%s", service.Prefix, service.ServerName), err)
	}
	if len(b.config.Inviters) == 0 {
		note("inviters", "none are listed, so nobody can invite a Mind into a room", nil)
	}
	if b.config.Rooms != nil && len(b.config.Rooms) == 0 {
		note("rooms", "none are listed; without quotes, an address that starts with # is a comment", nil)
	}
	if e2ee.ErrNotBuilt != nil {
		note("encrypted rooms", e2ee.ErrNotBuilt.Error(), nil)
	}
	return findings
}

func (b *Bridge) tryAccount(ctx context.Context, account config.MatrixAccount) error {
	client, err := newClient(b.config, id.UserID(account.User), account.Token)
	if err != nil {
		return err
	}
	client.DefaultHTTPRetries = 0
	if account.Token != "" {
		return adoptToken(ctx, client)
	}
	if err = logIn(ctx, client, account.Password); err == nil {
		_, err = client.Logout(ctx)
	}
	return err
}
