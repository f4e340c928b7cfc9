//go:build goolm

package e2ee

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/crypto/olm"
	"maunium.net/go/mautrix/id"

	"minds/desk"
)

// pickleKey is required by Olm's storage format. It protects nothing: the
// desk is what must be kept private, and a real key would lie beside it.
var pickleKey = []byte("minds")

// store keeps on the desk what cannot be had again: the account, Olm sessions
// and the keys to others' messages, one document each. Device lists and this
// device's outbound keys stay in the embedded memory store, so each start
// fetches and makes them anew, and a restored backup never reuses a key.
type store struct {
	*crypto.MemoryStore
	staging
	// fresh has the devices with which a session began since the store was loaded.
	fresh map[id.SenderKey]bool
}

func newStore(space desk.Space, prefix string) *store {
	return &store{
		MemoryStore: crypto.NewMemoryStore(nil), fresh: map[id.SenderKey]bool{},
		space: space, prefix: prefix, staged: map[string]json.RawMessage{},
	}
}

// pickled is a key in Olm's format, with what the machine keeps beside it.
type pickled[T any] struct {
	Pickle string `json:"pickle"`
	About  T      `json:"about"`
}

func putPickled[T any](s *store, name string, key interface{ Pickle([]byte) ([]byte, error) }, about T) error {
	pickle, err := key.Pickle(pickleKey)
	if err != nil {
		return s.fail(err)
	}
	return s.put(name, pickled[T]{string(pickle), about})
}

func (s *store) Flush(ctx context.Context) error { return s.commit(ctx) }

func (s *store) PutAccount(_ context.Context, account *crypto.OlmAccount) error {
	return putPickled(s, "account", account.Internal, crypto.OlmAccount{Shared: account.Shared})
}

func (s *store) GetAccount(ctx context.Context) (*crypto.OlmAccount, error) {
	var doc pickled[crypto.OlmAccount]
	found, err := s.get(ctx, "account", &doc)
	if !found {
		return nil, err
	}
	doc.About.Internal, err = olm.AccountFromPickled([]byte(doc.Pickle), pickleKey)
	return &doc.About, s.fail(err)
}

func olmName(device id.SenderKey, session id.SessionID) string {
	return fmt.Sprintf("olm/%s %s", device, session)
}

// HasSession makes the machine start a session with each device once after
// loading, since a stored one may be behind the other side's after a restore.
func (s *store) HasSession(_ context.Context, device id.SenderKey) bool { return s.fresh[device] }

func (s *store) AddSession(ctx context.Context, device id.SenderKey, session *crypto.OlmSession) error {
	s.fresh[device] = true
	return s.UpdateSession(ctx, device, session)
}

func (s *store) UpdateSession(_ context.Context, device id.SenderKey, session *crypto.OlmSession) error {
	return putPickled(s, olmName(device, session.ID()), session.Internal, session.ExpirationMixin)
}

func (s *store) DeleteSession(_ context.Context, device id.SenderKey, session *crypto.OlmSession) error {
	s.remove(olmName(device, session.ID()))
	return nil
}

// GetSessions puts first the session that last began or decrypted a message.
func (s *store) GetSessions(ctx context.Context, device id.SenderKey) (sessions crypto.OlmSessionList, err error) {
	docs, err := list[pickled[crypto.ExpirationMixin]](ctx, &s.staging, olmName(device, ""))
	for _, doc := range docs {
		session, err := olm.SessionFromPickled([]byte(doc.Pickle), pickleKey)
		if err != nil {
			return nil, s.fail(err)
		}
		sessions = append(sessions, &crypto.OlmSession{Internal: session, ExpirationMixin: doc.About})
	}
	slices.SortFunc(sessions, func(a, b *crypto.OlmSession) int { return b.LastDecryptedTime.Compare(a.LastDecryptedTime) })
	return sessions, err
}

func (s *store) GetLatestSession(ctx context.Context, device id.SenderKey) (*crypto.OlmSession, error) {
	sessions, err := s.GetSessions(ctx, device)
	if len(sessions) == 0 {
		return nil, err
	}
	return sessions[0], nil
}

func (s *store) GetNewestSessionCreationTS(ctx context.Context, device id.SenderKey) (newest time.Time, err error) {
	sessions, err := s.GetSessions(ctx, device)
	for _, session := range sessions {
		if session.CreationTime.After(newest) {
			newest = session.CreationTime
		}
	}
	return newest, err
}

const hashPrefix = "seen/"

func (s *store) PutOlmHash(_ context.Context, hash [32]byte, at time.Time) error {
	return s.put(hashPrefix+hex.EncodeToString(hash[:]), at)
}

func (s *store) GetOlmHash(ctx context.Context, hash [32]byte) (at time.Time, err error) {
	_, err = s.get(ctx, hashPrefix+hex.EncodeToString(hash[:]), &at)
	return at, err
}

func (s *store) DeleteOldOlmHashes(ctx context.Context, before time.Time) error {
	hashes, err := list[time.Time](ctx, &s.staging, hashPrefix)
	for name, at := range hashes {
		if at.Before(before) {
			s.remove(name)
		}
	}
	return err
}

// megolmName quotes its parts, which come from other people's clients.
func megolmName(room id.RoomID, session id.SessionID) string {
	return fmt.Sprintf("megolm/%q %q", room, session)
}

func (s *store) PutGroupSession(_ context.Context, session *crypto.InboundGroupSession) error {
	about := *session
	about.Internal = nil
	return putPickled(s, megolmName(session.RoomID, session.ID()), session.Internal, about)
}

func (s *store) GetGroupSession(ctx context.Context, room id.RoomID, session id.SessionID) (*crypto.InboundGroupSession, error) {
	var doc pickled[crypto.InboundGroupSession]
	found, err := s.get(ctx, megolmName(room, session), &doc)
	if !found {
		return nil, err
	}
	doc.About.Internal, err = olm.InboundGroupSessionFromPickled([]byte(doc.Pickle), pickleKey)
	return &doc.About, s.fail(err)
}

// ValidateMessageIndex refuses a ciphertext that has been seen in another event.
func (s *store) ValidateMessageIndex(ctx context.Context, session id.SessionID, evt id.EventID, index uint, _ int64) (bool, error) {
	name := fmt.Sprintf("index/%s %d", session, index)
	var first id.EventID
	if found, err := s.get(ctx, name, &first); found || err != nil {
		return first == evt, err
	}
	return true, s.put(name, evt)
}
