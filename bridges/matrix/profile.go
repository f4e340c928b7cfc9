package matrix

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"

	"minds/bridges"
	"minds/internal/nap"
)

// maxAvatarBytes is below what homeservers accept by default.
const maxAvatarBytes = 20 << 20

// appearance is what the homeserver was last given.
type appearance struct {
	Name string `json:"name"`
	// Avatar is the picture's SHA-256.
	Avatar string `json:"avatar,omitempty"`
}

// keepProfile follows the persona's name and picture. A failure here never stops the Mind talking.
func (a *account) keepProfile(ctx context.Context) {
	var shown bridges.Profile
	var shownFile time.Time
	for wait := time.Duration(0); nap.For(ctx, wait); {
		wait = rosterInterval
		a.mu.RLock()
		profile := a.profiles[a.user]
		a.mu.RUnlock()
		var modified time.Time
		if info, err := os.Stat(profile.Avatar); err == nil {
			modified = info.ModTime()
		}
		if profile.Name == "" || profile == shown && modified.Equal(shownFile) {
			continue
		}
		if err := a.showProfile(ctx, profile); err == nil {
			shown, shownFile = profile, modified
		} else if ctx.Err() == nil {
			slog.Warn("could not set a Matrix name or picture", "mind", a.mind, "error", err)
			wait = 10 * time.Minute
		}
	}
}

// showProfile sends only what changed, since each change is an event in every room.
func (a *account) showProfile(ctx context.Context, profile bridges.Profile) error {
	var shown appearance
	if _, err := a.session.Desk.Load(ctx, key(a.user, "profile"), &shown); err != nil {
		return err
	}
	if shown.Name != profile.Name {
		if err := a.client.SetDisplayName(ctx, profile.Name); err != nil {
			return err
		}
		shown.Name = profile.Name
		if err := a.save(ctx, "profile", shown); err != nil {
			return err
		}
	}
	if profile.Avatar == "" {
		return nil
	}
	return a.showAvatar(ctx, profile.Avatar, shown)
}

func (a *account) showAvatar(ctx context.Context, path string, shown appearance) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxAvatarBytes {
		return fmt.Errorf("%s is over %d MiB", path, maxAvatarBytes>>20)
	}
	picture, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(picture)
	digest := hex.EncodeToString(sum[:])
	if shown.Avatar == digest {
		return nil
	}
	upload, err := a.client.UploadBytes(ctx, picture, http.DetectContentType(picture))
	if err != nil {
		return err
	}
	if err := a.client.SetAvatarURL(ctx, upload.ContentURI); err != nil {
		return err
	}
	shown.Avatar = digest
	return a.save(ctx, "profile", shown)
}
