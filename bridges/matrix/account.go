package matrix

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
	"minds/bridges/matrix/e2ee"
	"minds/desk"
)

// account is one Mind's presence on the homeserver, from signing in to the first failure.
type account struct {
	*connection
	mind string
	user id.UserID
	// client and device are fixed before the account is connected.
	client *mautrix.Client
	device *e2ee.Device
	// noDevice says why device is nil.
	noDevice error

	// rooms is written by the account's goroutine under mu, and read by others under mu.
	rooms   map[id.RoomID]*room
	stirred chan struct{}
	// opening lets one DM be opened at a time.
	opening sync.Mutex

	// The rest belongs to the account's goroutine.
	cursor   cursor
	caughtUp bool
	// received is when the batch in hand arrived.
	received  time.Time
	notes     map[id.RoomID]roomNote
	invites   map[id.RoomID]invite
	waiting   map[id.EventID]said
	announced map[id.RoomID]bridges.Room
	// unjoined says why each configured room could not be entered at lastJoined.
	unjoined   map[string]error
	lastJoined time.Time
}

// cursor is how far an account has read.
type cursor struct {
	Token string `json:"token,omitempty"`
	// Began is when the account first connected. Anything earlier is backlog.
	Began time.Time `json:"began"`
}

func newAccount(c *connection, mind string) *account {
	user, _ := userOf(c.config, mind)
	return &account{
		connection: c, mind: mind, user: user, stirred: make(chan struct{}, 1),
		rooms: map[id.RoomID]*room{}, announced: map[id.RoomID]bridges.Room{}, unjoined: map[string]error{},
	}
}

// key names one of a user's documents on the desk. No user id holds a space.
func key(user id.UserID, name string) string { return string(user) + " " + name }

func (a *account) save(ctx context.Context, name string, v any) error {
	return a.session.Desk.Save(ctx, key(a.user, name), v)
}

func (a *account) erase(ctx context.Context, name string) error {
	return a.session.Desk.Update(ctx, func(tx *desk.Tx) error {
		tx.Delete(key(a.user, name))
		return nil
	})
}

// loadAll reads the account's documents under a prefix, by the rest of their names.
func loadAll[K ~string, V any](ctx context.Context, a *account, prefix string) (map[K]V, error) {
	prefix = key(a.user, prefix)
	items, err := desk.List[V](ctx, a.session.Desk, desk.Range{Prefix: prefix})
	all := make(map[K]V, len(items))
	for _, item := range items {
		all[K(item.ID[len(prefix):])] = item.Value
	}
	return all, err
}

// run signs in and listens until something fails.
func (a *account) run(ctx context.Context) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer a.disconnect()
	if err := a.signIn(ctx); err != nil {
		return err
	}
	if err := a.load(ctx); err != nil {
		return fmt.Errorf("read the desk: %w", err)
	}
	if err := a.openDevice(ctx); err != nil {
		return fmt.Errorf("set up encryption: %w", err)
	}
	if a.device != nil {
		defer a.device.Close()
	}
	helpers.Go(func() { a.keepProfile(ctx) })
	return a.listen(ctx)
}

func (a *account) load(ctx context.Context) error {
	var errs [4]error
	_, errs[0] = a.session.Desk.Load(ctx, key(a.user, "cursor"), &a.cursor)
	a.notes, errs[1] = loadAll[id.RoomID, roomNote](ctx, a, notePrefix)
	a.invites, errs[2] = loadAll[id.RoomID, invite](ctx, a, invitePrefix)
	a.waiting, errs[3] = loadAll[id.EventID, said](ctx, a, waitingPrefix)
	if err := errors.Join(errs[:]...); err != nil || !a.cursor.Began.IsZero() {
		return err
	}
	a.cursor.Began = time.Now()
	return a.save(ctx, "cursor", a.cursor)
}

func (a *account) openDevice(ctx context.Context) (err error) {
	settings := a.config.Accounts[a.mind]
	a.device, err = e2ee.Open(ctx, e2ee.Settings{
		Client: a.client, Desk: a.session.Desk, Prefix: key(a.user, keysPrefix),
		Password: string(settings.Password), RecoveryKey: string(settings.RecoveryKey),
	})
	if errors.Is(err, e2ee.ErrUnavailable) {
		a.noDevice, err = err, nil
	}
	return err
}

func (a *account) disconnect() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.connected[a.mind] == a {
		delete(a.connected, a.mind)
	}
	news := false
	for _, r := range a.rooms {
		news = a.setOpen(r, false) || news
	}
	if news {
		for _, other := range a.connected {
			other.mark(closedRoom) // without a stir, since this account may be back at once
		}
	}
}

// troubles lists what is wrong although the account is in sync.
func (a *account) troubles() error {
	problems := []error{a.missingKeys()}
	for _, name := range a.config.Rooms {
		problems = append(problems, a.unjoined[name])
	}
	for _, r := range a.rooms {
		if r.encrypted && a.device == nil {
			problems = append(problems, fmt.Errorf("%s is encrypted, and %w", r.id, a.noDevice))
			break
		}
	}
	return errors.Join(problems...)
}
